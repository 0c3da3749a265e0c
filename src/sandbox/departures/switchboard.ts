import type { Resource } from "../contract/model.ts"
import { type ActiveDepartures, active, type Departures } from "./departures.ts"
import { realDepartures } from "./real.ts"

/** Which departures each resource has now. */
export class Switchboard {
  private readonly current = new Map<Resource, ActiveDepartures>()

  constructor(private readonly startsReal: boolean) {}

  of(resource: Resource): ActiveDepartures {
    return this.current.get(resource) ?? this.set(resource, undefined)
  }

  /** Lays `switches` over what the resource started with, in place of any set before. */
  set(resource: Resource, switches: Departures | undefined): ActiveDepartures {
    const departures = active({ ...(this.startsReal ? realDepartures(resource) : {}), ...switches })
    this.current.set(resource, departures)
    return departures
  }
}
