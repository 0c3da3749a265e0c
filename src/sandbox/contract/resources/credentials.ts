import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { onRow } from "./actions.ts"

export const credentialResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "certifications",
    module: "Credentials",
    path: "/certifications",
    about: "A certification is a qualification that a person can hold.",
    read: "people.certification.read",
    write: "people.role.write",
    verbs: STANDARD_VERBS,
    fields: { name: "name Ru", issuing_body: "name Ru" }
  },
  {
    name: "certificationHolders",
    module: "Credentials",
    path: "/certification-holders",
    about: "A certification holder row says that a person has a certification, and until when.",
    read: "people.certification.read",
    write: "people.certification.write",
    verbs: STANDARD_VERBS,
    fields: {
      certification_id: "uuid R >certifications",
      person_id: "uuid R >people",
      issued_on: "date Ru",
      expires_on: "date? cu",
      public_verification_consented: "bool u",
      verified_by: "uuid? >people"
    }
  },
  {
    name: "credentialCategories",
    module: "Credentials",
    path: "/credential-categories",
    about: "A credential category is one kind of badge or parking pass on a project.",
    read: "credentials.credential.read",
    write: "credentials.category.write",
    verbs: STANDARD_VERBS,
    fields: {
      project_id: "uuid R >projects",
      name: "name Ru",
      code: "code Ru",
      category_kind: "enum(Access|Parking) cu"
    }
  },
  {
    name: "credentials",
    module: "Credentials",
    path: "/credentials",
    about: "A credential is a badge that lets one person onto the site.",
    read: "credentials.credential.read",
    write: "credentials.credential.issue",
    verbs: ["list", "create", "get"],
    fields: {
      credential_category_id: "uuid R >credentialCategories",
      holder_person_id: "uuid R >people",
      engagement_id: "uuid? c >engagements",
      valid_from: "ts c",
      valid_to: "ts? c",
      project_id: "uuid >projects",
      credential_number: "code",
      issued_by: "uuid? >people",
      revoked_by: "uuid? >people",
      revoked_at: "ts?"
    },
    actions: { revoke: onRow("revoke", "Revoke the credential", "credentials.credential.revoke") }
  }
]
