import { expect, test } from "vitest"
import { mayNameASecret, namesASecret, speaksOfASecret } from "../../src/domain/policy/secrets.ts"
import { names } from "../../src/domain/xos/fact.ts"

const fieldVerdict = (field) => (namesASecret(field) ? "secret" : mayNameASecret(field) ? "unless given" : "plain")

test.each([
  [
    "secret",
    `token tokens feed_token accessToken token_value signing_secret secret_key password access_code recovery_codes
    one_time_code device_key api_key apikey share_url signed_uri X-Invitation-Token id_token state_token`
  ],
  ["unless given", "code codes url urls link links guest_link tracking_url pin kiosk_pin"],
  [
    "plain",
    `currency_code phase_code role_code account_code postal_code record_key project_key document_uri name code_name
    token_expires_at advance_recipient_token_id api_key_id secret_last4 link_id link_state pinned secretary_name
    tokenized betoken access_codec reaccess_code hairpin barcode token_format_id`
  ]
])("fields that are %s", (verdict, fields) => {
  expect(names(fields).filter((field) => fieldVerdict(field) !== verdict)).toEqual([])
})

test("a word that only ends like `at` or `id` does not excuse a secret", () => {
  expect(names("token_format secret_uuid").filter((field) => !namesASecret(field))).toEqual([])
})

test("operations whose name speaks of a secret or a link", () => {
  const secretive = names(`guestLinks.create cues.createLink doors.resetCode accessCodes.create kioskTokens.delete
    me.changePassword badges.reveal feeds.rotate feeds.regenerate`)
  const plain = names(`earningCodes.create aurora.bindCode sitePlanPins.create feedPosts.pin credentials.create
    trainingQuizKeys.create accessScans.create uplinks.create linkedRooms.create`)
  expect(secretive.filter((id) => !speaksOfASecret(id))).toEqual([])
  expect(plain.filter(speaksOfASecret)).toEqual([])
})
