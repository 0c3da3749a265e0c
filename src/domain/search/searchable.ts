export interface Searchable {
  readonly id: string
  readonly resource: string
  readonly verb: string
  readonly module: string
  readonly method: string
  readonly path: string
  readonly summary: string
  /** The contract's one sentence on the resource. */
  readonly about: string
}

/** The verbs that nearly every resource has, and that therefore say nothing about which one is meant. */
export const standardVerbs: ReadonlySet<string> = new Set(["list", "get", "create", "update", "delete"])

export const isRead = (operation: Searchable): boolean => operation.method.toUpperCase() === "GET"
