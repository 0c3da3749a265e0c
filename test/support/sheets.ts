// Sheets as a planner would paste them, for the sandbox's festival.
const AREAS = ["Main Stage", "Pier Stage", "Lantern Walk", "Food Court", "North Gate", "Backstage"]
const GEAR = "decking truss roof motors speakers consoles lighting cabling barriers tents".split(" ")

/** A step that creates load-out tasks. Its areas, owners and phases are given by name. */
export const loadOut = (count, owners) => ({
  operation_id: "records.create",
  time_zone: "America/New_York",
  body: { record_kind: "Task", xyz: "X", external_visibility: [] },
  table: [
    "Title\tScope node\tOwner\tPhase\tDue at",
    ...Array.from({ length: count }, (_, at) => {
      const [area, round] = [AREAS[at % AREAS.length], Math.floor(at / AREAS.length)]
      const title = `Load-out: ${area} ${GEAR[round % GEAR.length]}${round < GEAR.length ? "" : ` ${round}`}`
      return [
        title,
        area,
        owners[at % owners.length],
        "Build",
        `6/${21 + (round % 3)}/2027 ${1 + (at % 6)}:00 PM`
      ].join("\t")
    })
  ].join("\n")
})

/** The people who have no namesake. */
export const withOwnNames = (sandbox) =>
  sandbox
    .rows("people")
    .filter((one, _, all) => all.filter(({ full_name }) => full_name === one.full_name).length === 1)
