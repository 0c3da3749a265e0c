import type { Operation } from "../contract/model.ts"
import { bulk } from "./bulk.ts"
import type { Handler, Handlers } from "./call.ts"
import { financeHandlers } from "./finance.ts"
import { fieldHistory } from "./history.ts"
import { transition } from "./lifecycle.ts"
import { list } from "./list.ts"
import { peopleHandlers } from "./people.ts"
import { platformHandlers } from "./platform.ts"
import { procurementHandlers } from "./procurement.ts"
import { projectHandlers } from "./projects.ts"
import { create, get, returnRow, update } from "./rows.ts"
import { moveToTrash } from "./trash.ts"

const BY_ID: Handlers = {
  ...projectHandlers,
  ...procurementHandlers,
  ...financeHandlers,
  ...peopleHandlers,
  ...platformHandlers
}

const BY_VERB: Handlers = {
  list,
  get,
  create,
  update,
  delete: moveToTrash,
  fieldHistory,
  bulkPreview: bulk("preview"),
  bulkUpdate: bulk("update")
}

/** Undefined for an operation that is documented but not served, as some real ones are. */
export const handlerFor = ({ id, method, path, resource, verb }: Operation): Handler | undefined => {
  const handler = BY_ID[id] ?? BY_VERB[verb]
  if (handler !== undefined) return handler
  if (verb === "transition" && resource.lifecycle !== undefined) return transition(resource.lifecycle)
  return method === "POST" && path.includes(`{${resource.key}}`) ? returnRow : undefined
}
