import type { ResourceSpec } from "../model.ts"
import { onRow, transition } from "./actions.ts"

export const safetyResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "incidents",
    module: "Safety",
    path: "/incidents",
    about: "An incident is something that went wrong on site, followed from its report to its closing.",
    read: "safety.incident.read",
    write: "safety.incident.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      project_id: "uuid R >projects",
      title: "name Ru",
      occurred_at: "ts Ru",
      severity_enum_id: "code Ru >canonStdEnumerations",
      zone_id: "uuid? cu",
      latitude: "number? cu",
      longitude: "number? cu",
      accuracy_m: "number? cu",
      device_reported_at: "ts? cu",
      incident_number: "int",
      incident_state: "enum(Reported|Dispatched|Contained|Closed)",
      reported_by: "uuid? >people",
      closed_signed_off_by: "uuid? >people",
      closed_at: "ts?"
    },
    lifecycle: {
      name: "incident",
      field: "incident_state",
      moves: { Reported: ["Dispatched", "Contained"], Dispatched: ["Contained"], Contained: ["Closed"] }
    },
    actions: {
      transition: transition("incident", "enum(Reported|Dispatched|Contained)"),
      close: { ...onRow("close", "Close the incident", "safety.incident.close"), body: { note: "reason R" } }
    }
  },
  {
    name: "medicalEncounters",
    module: "Safety",
    path: "/medical-encounters",
    about: "A medical encounter notes the care that one person was given in an incident.",
    read: "data.restricted.read.medical",
    write: "safety.incident.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      incident_id: "uuid R >incidents",
      patient_description: "text Ru",
      treatment_notes: "text? cu",
      disposition: "name? cu"
    }
  },
  {
    name: "crisisAlerts",
    module: "Safety",
    path: "/crisis-alerts",
    about: "A crisis alert declares an emergency on a project.",
    read: "safety.incident.read",
    write: "safety.incident.dispatch",
    verbs: ["list", "create", "get"],
    fields: {
      project_id: "uuid R >projects",
      message: "text R",
      emergency_code: "code R",
      issued_at: "ts",
      ended_at: "ts? c"
    },
    actions: { clear: onRow("clear", "Clear the crisis alert") }
  },
  {
    name: "permitRequirements",
    module: "Safety",
    path: "/permit-requirements",
    about: "A permit requirement is a permit that a project needs from an authority.",
    read: "safety.permit.read",
    write: "safety.permit.write",
    verbs: ["list", "get"],
    fields: {
      project_id: "uuid >projects",
      rule: "name",
      jurisdiction_id: "JurisdictionId?",
      permit: "name",
      ahj: "name",
      permit_state: "state?",
      lead_time: "name",
      trigger_type: "code",
      record_id: "uuid? >records"
    },
    actions: { track: { ...onRow("track", "Start tracking the permit"), body: { title: "name c" } } }
  }
]
