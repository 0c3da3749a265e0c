/** Ids carry their time, so that finding a change reads one day's files and not all thirty. */
export const changeIdOf = (kind: "chg" | "plan", millis: number, random: string): string =>
  `${kind}_${Math.floor(millis).toString(36)}_${random}`

/** Undefined for text that is not one of our ids, which therefore never becomes a file name. */
export const timeOfChange = (id: string): number | undefined => {
  const time = /^(?:chg|plan)_([\da-z]{1,9})_[\da-f]{1,32}$/.exec(id)?.[1]
  return time === undefined ? undefined : Number.parseInt(time, 36)
}

export const isPlanId = (id: string): boolean => id.startsWith("plan_") && timeOfChange(id) !== undefined
