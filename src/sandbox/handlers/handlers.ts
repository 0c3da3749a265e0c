import type { Operation } from "../contract/model.ts"
import { bulk } from "./bulk.ts"
import type { Handler, Handlers } from "./call.ts"
import { crewHandlers } from "./crew.ts"
import { financeHandlers } from "./finance.ts"
import { fieldHistory } from "./history.ts"
import { moveTo, NAMED_MOVES, transition } from "./lifecycle.ts"
import { list } from "./list.ts"
import { peopleHandlers } from "./people.ts"
import { platformHandlers } from "./platform.ts"
import { procurementHandlers } from "./procurement.ts"
import { projectHandlers } from "./projects.ts"
import { reportHandlers } from "./reports.ts"
import { create, get, returnRow, update } from "./rows.ts"
import { siteHandlers } from "./site.ts"
import { moveToTrash } from "./trash.ts"

const BY_ID: Handlers = {
  ...projectHandlers,
  ...procurementHandlers,
  ...financeHandlers,
  ...reportHandlers,
  ...peopleHandlers,
  ...crewHandlers,
  ...siteHandlers,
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
  const { lifecycle } = resource
  const to = NAMED_MOVES[id]
  if (lifecycle !== undefined && verb === "transition") return transition(lifecycle)
  if (lifecycle !== undefined && to !== undefined) return moveTo(lifecycle, to)
  return method === "POST" && path.includes(`{${resource.key}}`) ? returnRow : undefined
}
