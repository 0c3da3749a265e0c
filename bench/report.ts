import { encode } from "gpt-tokenizer/encoding/o200k_base"

export const tokens = (text) => encode(text).length

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

export const timed = async (work) => {
  const start = performance.now()
  const value = await work()
  return { ms: performance.now() - start, value }
}

export const medianMs = async (times, work) => {
  const all = []
  for (let run = 0; run < times; run++) all.push((await timed(() => work(run))).ms)
  return median(all)
}

/** Runs `work(0)` to `work(count - 1)`, this many at a time. */
export const inFlight = (width, count, work) => {
  let next = 0
  return Promise.all(
    Array.from({ length: width }, async () => {
      while (next < count) await work(next++)
    })
  )
}

export const show = (value) =>
  typeof value === "number"
    ? Number(value.toPrecision(value < 1000 ? 3 : 15)).toLocaleString("en-US", {
        maximumFractionDigits: value < 1000 ? 3 : 0
      })
    : value

export const missed = []

/** One line of the report. With `atLeast` or `atMost` it is a target, and a miss fails the run. */
export const measure = (name, value, { unit = "", atLeast = undefined, atMost = undefined, from = "" } = {}) => {
  const hasTarget = atLeast !== undefined || atMost !== undefined
  const met = value >= (atLeast ?? Number.NEGATIVE_INFINITY) && value <= (atMost ?? Number.POSITIVE_INFINITY)
  if (hasTarget && !met) missed.push(name)
  const target = hasTarget
    ? `${met ? "met " : "MISS"} ${atLeast === undefined ? `<= ${show(atMost)}` : `>= ${show(atLeast)}`}`
    : ""
  console.log(`  ${name.padEnd(58)} ${`${show(value)}${unit}`.padStart(12)}  ${target.padEnd(14)} ${from}`.trimEnd())
}
