import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { LINK_FIELDS, linkActions, onRow } from "./actions.ts"

const sheet = (noun: string) => ({
  module: "Show",
  read: "show.run_of_show.read",
  write: "show.day_sheet.write",
  verbs: STANDARD_VERBS,
  actions: { publish: onRow("publish", `Publish the ${noun}`, "show.call_sheet.publish") }
})

const SHEET_FIELDS = { project_id: "uuid R >projects", day: "date Ru", published_at: "ts?" }

export const showResources: ReadonlyArray<ResourceSpec> = [
  {
    ...sheet("call sheet"),
    name: "callSheets",
    path: "/call-sheets",
    about: "A call sheet tells the crew of one day when they are called.",
    fields: SHEET_FIELDS
  },
  {
    ...sheet("day sheet"),
    name: "daySheets",
    path: "/day-sheets",
    about: "A day sheet is the written plan for one day of a project.",
    fields: { ...SHEET_FIELDS, body: "text Ru" }
  },
  {
    name: "runsOfShow",
    noun: "run of show",
    module: "Show",
    path: "/run-of-show",
    about: "A run of show is the running order of one performance.",
    read: "show.run_of_show.read",
    write: "show.run_of_show.write",
    verbs: STANDARD_VERBS,
    fields: {
      project_id: "uuid R >projects",
      name: "name Ru",
      show_date: "date Ru",
      scope_node_id: "uuid? c >scopeNodes",
      record_id: "uuid? cu >records"
    }
  },
  {
    name: "showcallerLinks",
    module: "Show",
    path: "/showcaller-links",
    about: "A showcaller link lets someone without an account edit and call one running order.",
    read: "show.run_of_show.read",
    verbs: ["list", "get"],
    fields: { project_id: "uuid >projects", run_of_show_id: "uuid >runsOfShow", caller_name: "name", ...LINK_FIELDS },
    actions: linkActions("showcaller link", {
      run_of_show_id: "uuid R",
      caller_name: "name R",
      expires_at: "ts c",
      note: "name c"
    })
  },
  {
    name: "venues",
    module: "Places",
    path: "/venues",
    about: "A venue is a place where productions are held.",
    read: "places.venue.read",
    write: "places.venue.write",
    verbs: STANDARD_VERBS,
    archivable: true,
    fields: {
      name: "name Ru",
      street_address: "name? cu",
      locality: "name? cu",
      postal_code: "code? cu",
      jurisdiction_id: "JurisdictionId? cu",
      time_zone: "zone? cu",
      latitude: "number? cu",
      longitude: "number? cu"
    }
  },
  {
    name: "sitePlans",
    module: "Places",
    path: "/site-plans",
    about: "A site plan is a drawing of a project's site.",
    read: "places.venue.read",
    write: "places.site_plan.write",
    verbs: STANDARD_VERBS,
    hiddenColumns: ["plan_state"],
    fields: { project_id: "uuid R >projects", title: "name Ru", image_uri: "text Ru", venue_id: "uuid? cu >venues" }
  }
]
