// The life of a write: single, planned or undoing, first try or resumed after a crash. The runner does what `next`
// says and reports an event, until `next` is "stop". Every choice about sending again is made here and nowhere else.

export type Kind = "create" | "action" | "update" | "delete"

/** What is known of the write. The journal holds this, so another process can go on from it. */
export type Fate =
  | "not done"
  /** It may have reached XOS. A POST's key still makes it safe to send again; for the rest, the row can tell. */
  | "unanswered"
  /** A POST that may stand, and that no key protects: XOS failed it, or keeps no keys for this caller. */
  | "in doubt"
  | "partial"
  | "applied"

/** What the row says. "done": it looks as it would after the write. "blind": there is no row to read. */
export type Finding = "untouched" | "done" | "changed" | "blind"

/** What came of an attempt. */
export type AttemptResult =
  | "accepted"
  /** A success without some of the values, or without any. */
  | "partly accepted"
  | "ignored"
  /** It never reached XOS's handler: 401, 429, no connection. */
  | "turned away"
  /** The handler refused before it could write: 404, or a 422 that points at an input. */
  | "refused"
  /** 412. */
  | "stale"
  /** Any other error from XOS. */
  | "failed"
  /** No word from XOS: a lost reply, a gateway's error, "still running". */
  | "silence"

export type Event =
  | { readonly found: Finding }
  | { readonly answer: AttemptResult }
  /** "waited": the pause before a retry is over, or the attempt was held up so long that the reading is out of date. */
  | "waited"
  /** The retries or the time ran out, or the row could not be read. */
  | "gave up"

export interface Life {
  readonly fate: Fate
  /** "read" comes before an attempt and "check" after one. Both fetch the row. */
  readonly next: "read" | "send" | "check" | "wait" | "stop"
}

export interface Nature {
  readonly kind: Kind
  /** For an action: had it happened, its row would show it. */
  readonly showsOnRow: boolean
  /** XOS answers a POST that comes again under its key from the first, and does not run it. */
  readonly isReplayed: boolean
  /** An attempt went unanswered just now, so XOS may still be working on it. */
  readonly mayStillLand?: boolean
}

const isPost = ({ kind }: Nature): boolean => kind === "create" || kind === "action"

const isUnsafeToResend = (nature: Nature): boolean => isPost(nature) && !nature.isReplayed

export const resume = (nature: Nature, fate: Fate): Life => {
  if (fate === "unanswered" && isUnsafeToResend(nature)) return resume(nature, "in doubt")
  if (fate === "applied" || fate === "partial") return { fate, next: "stop" }
  if (fate !== "in doubt") return { fate, next: "read" }
  if (!isPost(nature)) return { fate: "unanswered", next: "read" }
  return { fate, next: nature.showsOnRow ? "read" : "stop" }
}

const afterReading = (nature: Nature, fate: Fate, found: Finding): Life => {
  if (found === "untouched") return { fate: fate === "in doubt" ? "not done" : fate, next: "send" }
  if (found === "changed" || fate === "in doubt") return { fate, next: "stop" }
  // Under its key, a POST that has happened is replayed, and that is how we learn of it.
  if (isPost(nature)) return { fate, next: fate === "unanswered" || found === "blind" ? "send" : "stop" }
  if (found === "done") return { fate: "applied", next: "stop" }
  return { fate, next: fate === "not done" ? "send" : "stop" }
}

const afterAnswer = (nature: Nature, fate: Fate, answer: AttemptResult): Life => {
  switch (answer) {
    case "accepted":
      // XOS answers 204 without checking that anything was deleted.
      return nature.kind === "delete" ? { fate: "unanswered", next: "check" } : { fate: "applied", next: "stop" }
    case "partly accepted":
      return { fate: "partial", next: "stop" }
    case "ignored":
      return { fate: "not done", next: "stop" }
    case "turned away":
      return { fate, next: "wait" }
    case "silence":
      return isUnsafeToResend(nature) ? { fate: "in doubt", next: "stop" } : { fate: "unanswered", next: "wait" }
    case "stale":
      return { fate, next: "read" }
    case "refused":
      // Had an earlier POST got through, this one would have been replayed. An update or a delete has no such proof.
      return fate === "unanswered" && !isPost(nature) ? { fate, next: "check" } : { fate: "not done", next: "stop" }
    case "failed":
      if (!isPost(nature)) return { fate: "unanswered", next: "check" }
      return { fate: "in doubt", next: nature.showsOnRow ? "check" : "stop" }
  }
}

const afterCheck = (nature: Nature, fate: Fate, found: Finding): Life => {
  if (found === "untouched") return { fate: nature.mayStillLand ? "unanswered" : "not done", next: "stop" }
  return { fate: found === "done" && !isPost(nature) ? "applied" : fate, next: "stop" }
}

export const advance = (nature: Nature, { fate, next }: Life, event: Event): Life => {
  if (event === "gave up") return { fate, next: "stop" }
  if (event === "waited") return { fate, next: "read" }
  if ("answer" in event) return afterAnswer(nature, fate, event.answer)
  return next === "check" ? afterCheck(nature, fate, event.found) : afterReading(nature, fate, event.found)
}
