import type { ResourceSpec } from "../model.ts"
import { billingResources } from "./billing.ts"
import { canonResources } from "./canon.ts"
import { credentialResources } from "./credentials.ts"
import { crewResources } from "./crew.ts"
import { moneyResources } from "./money.ts"
import { peopleResources } from "./people.ts"
import { platformResources } from "./platform.ts"
import { procurementResources } from "./procurement.ts"
import { projectResources } from "./projects.ts"
import { reportResources } from "./reports.ts"
import { safetyResources } from "./safety.ts"
import { showResources } from "./show.ts"
import { vendorResources } from "./vendors.ts"
import { workResources } from "./work.ts"
import { workforceResources } from "./workforce.ts"

export const RESOURCES: ReadonlyArray<ResourceSpec> = [
  ...projectResources,
  ...workResources,
  ...moneyResources,
  ...billingResources,
  ...procurementResources,
  ...vendorResources,
  ...peopleResources,
  ...crewResources,
  ...credentialResources,
  ...showResources,
  ...safetyResources,
  ...workforceResources,
  ...reportResources,
  ...canonResources,
  ...platformResources
]
