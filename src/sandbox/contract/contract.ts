import type { OpenApiDocument } from "../types.ts"
import { buildDocument } from "./document.ts"
import { withInventory } from "./inventory.ts"
import { operationsOf, type Resource, toResource } from "./model.ts"
import { RESOURCES } from "./resources/all.ts"
import { createRouter, type Router } from "./router.ts"

export interface Contract {
  readonly resources: ReadonlyMap<string, Resource>
  readonly route: Router
  readonly document: OpenApiDocument
  readonly documentBytes: Buffer
}

const build = (inventory: string | undefined): Contract => {
  const defined = RESOURCES.map(toResource).flatMap(operationsOf)
  const operations = inventory === undefined ? defined : withInventory(defined, inventory)
  const document = buildDocument(operations)
  return {
    resources: new Map(operations.map(({ resource }) => [resource.name, resource])),
    route: createRouter(operations),
    document,
    documentBytes: Buffer.from(JSON.stringify(document))
  }
}

const built = new Map<string | undefined, Contract>()

/** Built once for each inventory and shared by every sandbox in the process, so it is never changed. */
export const contractFor = (inventory: string | undefined): Contract => {
  const contract = built.get(inventory) ?? build(inventory)
  built.set(inventory, contract)
  return contract
}
