import type { Operation } from "./model.ts"
import { pathParameters } from "./names.ts"

export interface Route {
  readonly operation: Operation
  readonly params: Record<string, string>
}

export type Router = (method: string, path: string) => Route | undefined

interface Branch {
  readonly literals: Map<string, Branch>
  parameter?: Branch
  operation?: Operation
}

const branchFor = (parent: Branch, segment: string): Branch => {
  if (segment.startsWith("{")) {
    parent.parameter ??= { literals: new Map() }
    return parent.parameter
  }
  const branch = parent.literals.get(segment) ?? { literals: new Map() }
  parent.literals.set(segment, branch)
  return branch
}

const decoded = (segment: string): string => {
  try {
    return decodeURIComponent(segment)
  } catch {
    return segment
  }
}

/** A literal segment wins over a parameter, however it was percent-encoded. */
const descend = (
  branch: Branch | undefined,
  [segment, ...rest]: ReadonlyArray<string>,
  values: ReadonlyArray<string>
): Route | undefined => {
  if (branch === undefined || segment === "") return undefined
  if (segment !== undefined) {
    return descend(branch.literals.get(segment), rest, values) ?? descend(branch.parameter, rest, [...values, segment])
  }
  const { operation } = branch
  if (operation === undefined) return undefined
  const params = Object.fromEntries(pathParameters(operation.path).map((name, index) => [name, values[index] ?? ""]))
  return { operation, params }
}

export const createRouter = (operations: ReadonlyArray<Operation>): Router => {
  const root: Branch = { literals: new Map() }
  for (const operation of operations) {
    const leaf = [operation.method, ...operation.path.split("/").slice(1)].reduce(branchFor, root)
    leaf.operation = operation
  }
  return (method, path) => descend(root, [method, ...path.split("/").slice(1).map(decoded)], [])
}
