import { ALL_WRITES } from "../support/connect.ts"
import { served } from "../support/harness.ts"

export const YES = { action: "accept", content: { confirm: true } }

/** Intl puts narrow and no-break spaces into times and amounts. */
export const spaced = (text) => text.replace(/[\u00a0\u202f]/g, " ")

/** What is left of a rendering without the text of rows and of the agent. */
export const ourWords = (text) => text.replace(/«[^«»\n]*»/g, "«»")

/** A server under `--confirm` whose person reads each question, and says no unless `person.says` is changed. */
export const confirming = async (args = ALL_WRITES, sandboxOptions = {}) => {
  const person = { says: { action: "decline" }, questions: [] }
  const answer = ({ message }) => person.questions.push(spaced(message)) && person.says
  const server = await served([...args, "--confirm"], sandboxOptions, { answer })
  const asked = async (name, given) => {
    person.questions.length = 0
    const { text } = await server.call(name, given)
    if (person.questions.length !== 1) throw new Error(`${name} asked ${person.questions.length} questions: ${text}`)
    return person.questions[0]
  }
  /** The plan, its review for the agent as one text, and the question that applying it asks. */
  const reviewed = async (given) => {
    const plan = await server.ok("xos_plan", given)
    const question = await asked("xos_apply", { plan_id: plan.plan_id })
    return { plan, preview: spaced(plan.review.join("\n")), question }
  }
  return { ...server, person, answer, asked, reviewed }
}
