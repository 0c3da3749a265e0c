const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"))

/** A small seeded generator (sfc32), so that every sandbox starts with the same rows and ids. */
export class Random {
  private a = 0x9e3779b9
  private b = 0x243f6a88
  private c = 0xb7e15162
  private counter: number

  constructor(seed: number) {
    this.counter = seed
    for (let round = 0; round < 12; round++) this.next()
  }

  private next(): number {
    const result = (this.a + this.b + this.counter++) | 0
    this.a = this.b ^ (this.b >>> 9)
    this.b = (this.c + (this.c << 3)) | 0
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0
    return result >>> 0
  }

  below(limit: number): number {
    return this.next() % limit
  }

  hex(bytes: number): string {
    let digits = ""
    for (let index = 0; index < bytes; index++) digits += HEX_BYTES[this.below(256)]
    return digits
  }

  uuid(): string {
    return this.finish(this.hex(6), `4${this.hex(2).slice(1)}`)
  }

  /** A version 7 UUID: later ones sort after earlier ones, down to the microsecond. */
  uuidAt(epochMicros: number): string {
    const milliseconds = Math.floor(epochMicros / 1000)
    return this.finish(milliseconds.toString(16).padStart(12, "0"), (0x7000 + (epochMicros % 1000)).toString(16))
  }

  private finish(first: string, versioned: string): string {
    const variant = HEX_BYTES[0x80 + this.below(64)]
    return [first.slice(0, 8), first.slice(8), versioned, variant + this.hex(1), this.hex(6)].join("-")
  }
}
