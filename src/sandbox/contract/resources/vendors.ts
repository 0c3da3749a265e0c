import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { fieldHistory, transition } from "./actions.ts"

export const vendorResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "vendors",
    module: "Vendors",
    path: "/vendors",
    about: "A vendor is a counterparty that the organization buys from.",
    read: "vendors.vendor.read",
    write: "vendors.vendor.write",
    verbs: STANDARD_VERBS,
    archivable: true,
    unique: [["counterparty_id"]],
    fields: {
      counterparty_id: "uuid R",
      payment_terms_days: "int? cu",
      default_currency_code: "cur? cu",
      default_account_code: "code? cu",
      default_cost_center_id: "code? cu",
      counterparty_type: "code?",
      vendor_state: "enum(Prospect|Onboarded|Active|Blocked|Canceled)",
      bank_account_last4: "code?"
    },
    lifecycle: {
      name: "vendor",
      field: "vendor_state",
      moves: {
        Prospect: ["Onboarded", "Canceled"],
        Onboarded: ["Active", "Blocked", "Canceled"],
        Active: ["Blocked", "Canceled"],
        Blocked: ["Active", "Canceled"]
      }
    },
    actions: { transition: transition("vendor"), fieldHistory: fieldHistory("vendor") }
  },
  {
    name: "organizationRelationships",
    module: "Identity",
    path: "/organization-relationships",
    about: "A relationship ties the organization to another that it deals with.",
    read: "vendors.vendor.read",
    verbs: ["list", "get"],
    // These rows are the counterparties. The other company's own row is not among the readable organizations.
    hiddenColumns: ["counterparty_name"],
    fields: { organization_id: "uuid", counterparty_type: "code?" }
  },
  {
    name: "insuranceCertificates",
    module: "Vendors",
    path: "/insurance-certificates",
    about: "An insurance certificate shows what cover a vendor has, and until when.",
    read: "vendors.vendor.read",
    write: "vendors.coi.write",
    verbs: STANDARD_VERBS,
    fields: {
      vendor_id: "uuid Ru ^vendors",
      insurer: "name Ru",
      policy_identifier: "code Ru",
      coverage_type: "name Ru",
      valid_from: "date Ru",
      valid_to: "date Ru",
      coverage_limit_minor: "money? cu",
      currency_code: "cur? cu",
      document_uri: "text? cu"
    }
  },
  {
    name: "insuranceCertificateInsureds",
    module: "Vendors",
    path: "/insurance-certificate-insureds",
    about: "An insured is a party that a certificate's endorsement names.",
    read: "vendors.vendor.read",
    write: "vendors.coi.write",
    verbs: STANDARD_VERBS,
    fields: {
      certificate_id: "uuid R ^insuranceCertificates",
      insured_name: "name Ru",
      endorsement_kind: "enum(Additional Insured|Primary and Noncontributory|Waiver of Subrogation) Ru"
    }
  }
]
