import type { Row } from "../types.ts"
import { type Add, cycle, type NonEmpty, onSite, onSiteDate, times } from "./seeding.ts"

/** Invented. Two companies share a name, which the one report that shows names merges. */
const NAMES: NonEmpty<string> = [
  "Bayfront Staging",
  ...["Coral Audio", "Lumen Lighting", "Gulf Power Hire", "Tejo Eventos", "Keystone Decks", "Tidewater Sound"],
  ...["Beacon Lights", "Gulf Power Hire", "Luz do Rio", "Old Pier Staging", "Northside Audio"]
]
const ARCHIVED = 10

/** By vendor: one has no insurance on file, one's has lapsed, and one's ends during the show. */
const COVER_ENDS: Readonly<Record<number, string | undefined>> = { 2: "2026-11-30", 5: onSiteDate(5), 7: undefined }

const insure = (add: Add, vendor: Row, index: number): void => {
  const valid_to = index in COVER_ENDS ? COVER_ENDS[index] : "2027-12-31"
  if (valid_to === undefined) return
  const { id: certificate_id } = add("insuranceCertificates", {
    vendor_id: vendor.id,
    insurer: cycle(["Seawall Mutual", "Anchor Assurance"], index),
    policy_identifier: `GL-${48_200 + index * 7}`,
    coverage_type: "General Liability",
    valid_from: "2025-12-01",
    valid_to,
    coverage_limit_minor: index % 4 === 3 ? 50_000_000 : 200_000_000,
    currency_code: vendor.default_currency_code
  })
  if (index % 3 === 0)
    add("insuranceCertificateInsureds", { certificate_id, insured_name: "Harbor Lights Productions" })
}

export const seedVendors = (add: Add, count = NAMES.length): Array<Row> =>
  times(count, (index) => {
    const counterparty_name = NAMES[index] ?? `${cycle(NAMES, index)} ${index + 1}`
    const counterparty_type = cycle(["Staging", "Audio", "Lighting", "Power", "Site Services"], index)
    const vendor = add("vendors", {
      counterparty_id: add("organizationRelationships", { counterparty_name, counterparty_type }).id,
      payment_terms_days: cycle([30, 45, 14, null], index),
      default_currency_code: index % 5 === 4 ? "EUR" : "USD",
      counterparty_type,
      vendor_state: index % 12 === 11 ? "Onboarded" : "Active",
      bank_account_last4: index % 3 === 2 ? null : String(index % 10_000).padStart(4, "0"),
      archived_at: index === ARCHIVED ? onSite(-200) : undefined
    })
    if (index < NAMES.length) insure(add, vendor, index)
    return vendor
  })
