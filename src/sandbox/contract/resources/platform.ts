import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"

export const platformResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "apiKeys",
    module: "Settings",
    path: "/api-keys",
    about: "An API key lets a program act for the organization within its scopes.",
    read: "org.settings.read",
    write: "org.api_keys.manage",
    verbs: ["list", "get"],
    fields: { name: "name Ru", scopes: "code[] Ru", expires_at: "ts Ru", service_account_id: "uuid? c" },
    actions: {
      create: {
        route: "POST",
        summary: "Create an API key and show its secret once",
        body: { name: "name R", scopes: "code[] R", expires_at: "ts R", service_account_id: "uuid? c" },
        reply: { api_key_id: "uuid", secret: "string" }
      }
    }
  },
  {
    name: "integrations",
    module: "Settings",
    path: "/integrations",
    about: "An integration connects the organization to an outside system.",
    read: "org.settings.read",
    write: "org.integrations.manage",
    verbs: ["list", "get"],
    fields: { name: "name Ru", provider: "code R", integration_state: "state(Active|Paused)", last_synced_at: "ts?" },
    actions: {
      sync: {
        route: "POST /{id}/syncs",
        summary: "Start a sync of the integration",
        body: { scope: "code c", direction: "enum(Import|Export) c" },
        reply: { sync_run_id: "uuid" },
        status: 202
      }
    }
  },
  {
    name: "aiSuggestions",
    module: "Settings",
    path: "/ai-suggestions",
    about: "An AI suggestion is a proposed operation that waits for a person to confirm it.",
    read: "home.dashboard.read",
    verbs: ["list", "get"],
    fields: {
      operation_id: "code",
      target_id: "uuid?",
      values: "object",
      suggestion_state: "state(Proposed|Confirmed|Rejected)"
    },
    actions: {
      confirm: { route: "POST /{id}/confirm", summary: "Confirm the AI suggestion", body: { values: "object c" } }
    }
  },
  {
    name: "orgDeletionRequests",
    module: "Platform",
    path: "/org-deletion-requests",
    about: "A deletion request schedules the removal of the whole organization.",
    read: "org.settings.read",
    write: "org.organization.delete",
    verbs: ["list", "get"],
    fields: { reason: "reason", request_state: "state(Requested|Recovered)" },
    actions: {
      request: {
        route: "POST /request",
        summary: "Request deletion of the organization",
        body: { confirm_name: "name R", reason: "reason R" },
        status: 201
      }
    }
  },
  {
    name: "objects",
    noun: "custom object",
    module: "Platform",
    path: "/objects/{object_key}",
    about: "A custom object is a row of a type that the organization defined itself.",
    read: "work.record.read",
    write: "work.record.write",
    verbs: STANDARD_VERBS,
    archivable: true,
    fields: { object_key: "slug", title: "name Ru", project_id: "uuid? cu >projects", values: "object cu" }
  },
  {
    name: "comments",
    module: "Platform",
    path: "/comments",
    about: "A comment is a remark left on a record.",
    read: "work.record.read",
    write: "work.record.write",
    verbs: STANDARD_VERBS,
    fields: { body: "text Ru", record_id: "uuid? c ^records", author_person_id: "uuid? >people" }
  },
  {
    name: "trashItems",
    module: "Platform",
    path: "/trash",
    about: "The Trash keeps deleted rows until they expire.",
    read: "work.record.read",
    write: "work.record.write",
    verbs: ["list"],
    bare: true,
    key: "subject_urn",
    order: "-deleted_at",
    fields: {
      subject_urn: "urn",
      subject_table: "code",
      subject_id: "uuid",
      org_id: "uuid",
      project_id: "uuid?",
      title: "name?",
      deleted_at: "ts",
      deleted_by: "uuid?",
      purge_after: "ts"
    },
    actions: {
      restore: {
        route: "POST /restore",
        summary: "Restore a deleted row from the Trash",
        body: { subject_urn: "urn R" },
        reply: { subject_urn: "urn", subject_table: "code", subject_id: "uuid", rows_restored: "int" }
      }
    }
  },
  {
    name: "automations",
    module: "Platform",
    path: "/automations",
    about: "An automation runs actions whenever an event meets its conditions.",
    read: "org.automations.write",
    verbs: ["list", "create", "get"],
    fields: {
      name: "name Ru",
      trigger_event: "code Ru",
      conditions: "AutomationCondition? cu",
      actions: "AutomationAction[] Ru",
      is_enabled: "bool cu =true"
    }
  },
  {
    name: "settingValues",
    module: "Settings",
    path: "/setting-values",
    about: "A setting value sets one setting for the organization or a part of it.",
    read: "org.settings.read",
    write: "org.general.write",
    verbs: STANDARD_VERBS,
    order: "id",
    fields: {
      scope_type: "enum(Personal|Project|Team|Workspace|Organization|Platform) R",
      scope_id: "uuid? c",
      setting_key: "code R",
      value: "json Ru"
    }
  }
]
