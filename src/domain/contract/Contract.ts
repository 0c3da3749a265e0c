import type { Checked } from "../checked.ts"
import { asRow, groupBy, type Row } from "../json.ts"
import { operationsMeaning, resourcesMeaning } from "../meanings.ts"
import { findNamed } from "../names.ts"
import type { DigestIndex, Mark, Method, OperationDetails, Parameter } from "./format.ts"

/** Only a contract makes these, so a request can only be built for something that XOS published. */
class Operation {
  declare private readonly fromTheContract: never
  readonly resource: string
  readonly verb: string
  private resolvedParameters: ReadonlyArray<Parameter> | undefined

  constructor(
    readonly contract: Contract,
    readonly id: string,
    readonly method: Method,
    readonly path: string,
    readonly module: string,
    private readonly line: number
  ) {
    const dot = id.indexOf(".")
    this.resource = id.slice(0, dot)
    this.verb = id.slice(dot + 1)
  }

  get details(): OperationDetails {
    return this.contract.line(this.line) as OperationDetails
  }

  get marks(): ReadonlyArray<Mark> {
    return this.contract.marksOf(this.id)
  }

  get summary(): string {
    return this.details.summary
  }

  get about(): string {
    return this.details.about
  }

  get parameters(): ReadonlyArray<Parameter> {
    this.resolvedParameters ??= this.details.parameters.map((entry) =>
      typeof entry === "number" ? (this.contract.line(entry) as Parameter) : entry
    )
    return this.resolvedParameters
  }

  get pathNames(): ReadonlyArray<string> {
    return this.path
      .split("/")
      .filter((segment) => segment.startsWith("{"))
      .map((segment) => segment.slice(1, -1))
  }

  get paged(): boolean {
    return this.takes("cursor")
  }

  takes(queryParameter: string): boolean {
    return this.parameters.some(({ in: place, name }) => place === "query" && name === queryParameter)
  }

  /** The same resource's operation with this verb, if it has one with this method. */
  sibling(verb: string, method: Method): Operation | undefined {
    const found = this.contract.operations.get(`${this.resource}.${verb}`)
    return found?.method === method ? found : undefined
  }
}

export type { Operation }

export interface Resource {
  readonly name: string
  readonly module: string
  readonly operations: ReadonlyArray<Operation>
}

const SEARCH = " To search by meaning, call xos_list_resources with a query."

/** The API as its digest describes it. Opening one parses the index and nothing else. */
export class Contract {
  readonly operations: ReadonlyMap<string, Operation>
  readonly resources: ReadonlyMap<string, Resource>
  readonly paths: ReadonlySet<string>
  private readonly lines: ReadonlyArray<string>
  private readonly parsed = new Map<number, unknown>()
  private readonly schemaLines: ReadonlyMap<string, number>
  private readonly marks: ReadonlyMap<string, ReadonlyArray<Mark>>

  constructor(digest: string) {
    this.lines = digest.split("\n")
    const index: DigestIndex = JSON.parse(this.lines[0] ?? "")
    const operations = index.operations.map(
      (entry) => new Operation(this, entry[0], entry[1], entry[2], entry[3], entry[4])
    )
    this.operations = new Map(operations.map((operation) => [operation.id, operation]))
    const resources = new Map<string, Resource>()
    groupBy(operations, ({ resource }) => resource).forEach((own, name) => {
      resources.set(name, { name, module: own[0]?.module ?? "General", operations: own })
    })
    this.resources = resources
    this.paths = new Set(operations.map(({ path }) => path).concat(index.otherPaths))
    this.schemaLines = new Map(index.schemas)
    this.marks = new Map(index.marks)
  }

  marksOf(operationId: string): ReadonlyArray<Mark> {
    return this.marks.get(operationId) ?? []
  }

  line(number: number): unknown {
    if (!this.parsed.has(number)) this.parsed.set(number, JSON.parse(this.lines[number] ?? "null"))
    return this.parsed.get(number)
  }

  /** The schema that a `$ref` names; one that accepts anything if the reference dangles. */
  schema(reference: string): Row {
    const line = this.schemaLines.get(schemaName(reference))
    return line === undefined ? {} : asRow(this.line(line))
  }

  findOperation(id: string): Checked<Operation> {
    return findNamed("operation", id, this.operations, { advice: SEARCH, meaning: operationsMeaning })
  }

  findResource(name: string): Checked<Resource> {
    return findNamed("resource", name, this.resources, { advice: SEARCH, meaning: resourcesMeaning })
  }
}

export const schemaName = (reference: string): string => reference.slice(reference.lastIndexOf("/") + 1)

/** Works a value out once for each contract, operation or schema, and lets it go with them. */
export const memoise = <K extends object, V>(compute: (key: K) => V): ((key: K) => V) => {
  const known = new WeakMap<K, V>()
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key))
    return known.get(key) as V
  }
}
