import type { Opened } from "../src/domain/page/protocol.ts"

/** The page counts rows. A bulk update is one write, and must not pass for one change. */
export const tallyOf = ({ review, status }: Opened): { readonly all: number; readonly applied: number } => {
  const rows = review.steps.flatMap((step) => step.rows)
  return {
    all: rows.length,
    applied: rows.filter(({ write }) => status.writes[write]?.progress === "applied").length
  }
}
