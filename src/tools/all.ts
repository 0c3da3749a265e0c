import type { Services } from "../layers/services.ts"
import { action } from "./action.ts"
import { aggregate } from "./aggregate.ts"
import { apply } from "./apply.ts"
import { create } from "./create.ts"
import type { Tool } from "./defineTool.ts"
import { remove } from "./delete.ts"
import { describeOperation } from "./describeOperation.ts"
import { exportFile } from "./export.ts"
import { find } from "./find.ts"
import { get } from "./get.ts"
import { history } from "./history.ts"
import { list } from "./list.ts"
import { listResources } from "./listResources.ts"
import { plan } from "./plan.ts"
import { query } from "./query.ts"
import { read } from "./read.ts"
import { update } from "./update.ts"
import { whoami } from "./whoami.ts"

export const tools: ReadonlyArray<Tool<Services>> = [
  listResources,
  describeOperation,
  whoami,
  list,
  get,
  read,
  aggregate,
  query,
  find,
  exportFile,
  create,
  update,
  action,
  remove,
  plan,
  apply,
  history
]
