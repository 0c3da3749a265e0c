import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { LINK_FIELDS, linkActions } from "./actions.ts"

const INBOX = { module: "Workforce", read: "inbox.notifications.read", write: "inbox.notifications.write" }
const FORMS = { module: "Workforce", read: "work.record.read", write: "work.record.write" }

export const workforceResources: ReadonlyArray<ResourceSpec> = [
  {
    ...INBOX,
    name: "conversations",
    path: "/conversations",
    about: "A conversation is a chat between two members or within a group.",
    verbs: ["list", "get"],
    fields: { conversation_kind: "enum(Direct|Group)", group_id: "uuid?", direct_key: "name?", last_message_at: "ts?" }
  },
  {
    ...INBOX,
    name: "chatMessages",
    path: "/chat-messages",
    about: "A chat message is one member's message in a conversation.",
    verbs: STANDARD_VERBS,
    fields: {
      conversation_id: "uuid R >conversations",
      message_kind: "enum(Text|Photo|File|Voice) R",
      body: "string? cu",
      language: "code? c",
      author_membership_id: "uuid >memberships",
      edited_at: "ts?"
    }
  },
  {
    ...INBOX,
    name: "directoryEntries",
    path: "/directory-entries",
    about: "The directory lists the organization's members.",
    verbs: [],
    fields: {},
    actions: {
      search: {
        route: "GET /search",
        summary: "Search the directory by name",
        query: { q: "name c", on_site: "enum(true|false) c" },
        reply: {
          membership_id: "uuid",
          person_id: "uuid",
          full_name: "name",
          preferred_name: "name?",
          headline: "name?",
          photo_path: "name?",
          role_names: "name[]",
          on_site_now: "bool",
          on_site_project_id: "uuid?",
          on_site_since: "ts?",
          work_phone: "code?",
          recognition_count: "int?"
        },
        pageShaped: true
      }
    }
  },
  {
    ...FORMS,
    name: "formTemplates",
    path: "/form-templates",
    about: "A form template is a set of questions for the crew to answer.",
    verbs: ["list", "get"],
    fields: {
      name: "name",
      description: "text?",
      record_kind: 'code >canonRecordKinds ="Inspection"',
      fields: "object[]",
      requires_signature: "bool",
      requires_location: "bool",
      template_state: "enum(Draft|Published|Retired)",
      current_version: "int =1"
    }
  },
  {
    ...FORMS,
    name: "formSubmissions",
    path: "/form-submissions",
    about: "A form submission holds one member's answers to a form.",
    verbs: ["list", "create", "get"],
    fields: {
      form_template_id: "uuid R >formTemplates",
      answers: "object R",
      project_id: "uuid? c >projects",
      latitude: "number? c",
      longitude: "number? c",
      signer_name: "name? c",
      signature_path: "name? c",
      form_template_version_id: "uuid",
      record_id: "uuid? >records",
      submitted_by_membership_id: "uuid >memberships",
      score: "number?",
      max_score: "number?",
      passed: "bool?",
      signed_at: "ts?",
      submission_state: "enum(Submitted|Approved|Rejected|Recorded)",
      decided_by_membership_id: "uuid? >memberships",
      decision_note: "text?"
    }
  },
  {
    ...FORMS,
    name: "formLinks",
    module: "Platform",
    path: "/form-links",
    about: "A form link lets people without an account answer a form.",
    verbs: ["list", "get"],
    fields: {
      form_template_id: "uuid >formTemplates",
      project_id: "uuid? >projects",
      max_responses: "int?",
      ...LINK_FIELDS
    },
    actions: linkActions("form link", {
      form_template_id: "uuid R",
      expires_at: "ts R",
      project_id: "uuid c",
      max_responses: "int c",
      note: "name c"
    })
  }
]
