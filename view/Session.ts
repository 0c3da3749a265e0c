// What the page shows, and what its buttons do. The server decides where a plan stands; this only asks it.
import { newsOf } from "../src/domain/page/news.ts"
import type { Opened } from "../src/domain/page/protocol.ts"
import type { PlanStatus } from "../src/domain/page/status.ts"
import { asProblem, type Problem, type Server } from "./server.ts"

export type Activity = "applying" | "discarding" | "planning the undo" | "opening"

export interface Screen {
  readonly plan?: Opened | undefined
  readonly busy?: Activity | undefined
  readonly problem?: Problem | undefined
  /** xos_plan ended without one. */
  readonly hasNoPlan?: boolean
}

const PROGRESS_MILLIS = 750
const AFTER_NO_ANSWER_MILLIS = 5000
const BETWEEN_CALLS_MILLIS = 1000
const MOST_CALLS_WITHOUT_PROGRESS = 5
/** Without --confirm the model may apply a plan itself, and most often does so at once. */
const LOOKS_AFTER_OPENING_MILLIS = [1500, 3000, 6000, 12_000, 24_000]

const sleep = (millis: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, millis))

export class Session {
  screen: Screen = { busy: "opening" }
  /** A host keeps only the last update, so each one repeats the news of every plan that the page has shown. */
  private readonly news = new Map<string, string>()
  private isLooking = false

  constructor(
    private readonly server: Server,
    private readonly onChange: () => void,
    private readonly tellModel: (text: string) => void
  ) {}

  /** Shows the plan that xos_plan made, and follows it for a while. */
  async start(planId: string | undefined): Promise<void> {
    if (planId === undefined) return this.update({ busy: undefined, hasNoPlan: true })
    await this.show(planId)
    for (const wait of LOOKS_AFTER_OPENING_MILLIS) {
      await sleep(wait)
      if (this.screen.plan?.status.state === "waiting") await this.follow()
    }
  }

  show(planId: string): Promise<void> {
    return this.during("opening", () => this.open(planId))
  }

  /** Asks where the plan stands, and keeps asking for as long as anyone is applying it. */
  async follow(): Promise<void> {
    if (this.isLooking) return
    this.isLooking = true
    while (this.screen.plan) {
      const shown = this.screen.plan
      const status = await this.server.status(shown.status.plan_id).catch(() => undefined)
      // An answer that a newer one has overtaken is dropped.
      if (status && this.screen.plan === shown) this.setPlan({ ...shown, status: this.asShown(status) })
      if (status && shown.status.state === "applying" && this.screen.problem?.code === "no_answer")
        this.update({ problem: undefined })
      if (this.screen.busy !== "applying" && this.screen.plan.status.state !== "applying") break
      await sleep(status ? PROGRESS_MILLIS : AFTER_NO_ANSWER_MILLIS)
    }
    this.isLooking = false
  }

  /** One click is the yes for the whole plan, however many calls that takes. */
  apply(): Promise<void> {
    return this.actOnPlan("applying", async (plan) => {
      const { secret: first, status } = plan
      this.setPlan({ ...plan, status: this.asShown(status) })
      void this.follow()
      let [secret, applied, idleCalls] = [first, status.counts.applied, 0]
      while (secret !== undefined && idleCalls < MOST_CALLS_WITHOUT_PROGRESS) {
        secret = (await this.server.apply(status.plan_id, secret)).secret
        if (secret !== undefined) await sleep(BETWEEN_CALLS_MILLIS)
        const now = this.screen.plan?.status.counts.applied ?? applied
        idleCalls = now > applied ? 0 : idleCalls + 1
        applied = now
      }
    })
  }

  discard(): Promise<void> {
    return this.actOnPlan("discarding", ({ status }) => this.server.discard(status.plan_id))
  }

  /** Shows the undo as a plan of its own. It is applied like any other. */
  async undo(): Promise<void> {
    const id = this.screen.plan?.status.plan_id
    if (id !== undefined) await this.during("planning the undo", async () => this.open(await this.server.planUndo(id)))
  }

  private update(change: Screen): void {
    this.screen = { ...this.screen, ...change }
    this.onChange()
  }

  /** From the click until the server says how it ended, a plan is being applied: between calls, and if contact is lost. */
  private asShown(status: PlanStatus): PlanStatus {
    return this.screen.busy === "applying" ? { ...status, state: "applying" } : status
  }

  private setPlan(plan: Opened): void {
    this.update({ plan })
    this.report(plan.status)
  }

  private async open(planId: string): Promise<void> {
    this.setPlan(await this.server.open(planId))
  }

  private report(status: PlanStatus): void {
    const { plan_id, state } = status
    const [news, earlier] = [newsOf(status), this.news.get(plan_id)]
    if (news === earlier || (state === "waiting" && earlier === undefined)) return
    this.news.set(plan_id, news)
    this.tellModel([...this.news.values()].join("\n"))
  }

  private async during(busy: Activity, work: () => Promise<unknown>): Promise<void> {
    if (this.screen.busy && this.screen.plan) return
    this.update({ busy, problem: undefined })
    const problem = await work().then(() => undefined, asProblem)
    this.update({ busy: undefined, problem })
    if (this.screen.plan?.status.state === "applying") void this.follow()
  }

  /** However the work ends, the plan is then opened afresh: that gives its true state, and a new secret. */
  private async actOnPlan(busy: Activity, work: (plan: Opened) => Promise<unknown>): Promise<void> {
    const { plan } = this.screen
    if (!plan) return
    const { plan_id, undoes } = plan.status
    await this.during(busy, () =>
      work(plan).finally(async () => {
        await this.open(plan_id)
        if (undoes !== undefined && this.news.has(undoes)) this.report(await this.server.status(undoes))
      })
    )
  }
}
