import { names } from "./fact.ts"

// These two lists are our judgment of what each resource is for, so they name no source.

/** Free text here is about work, not about people. A resource that is not named is taken to be about people. */
export const HARMLESS_TEXT: ReadonlySet<string> = new Set(
  names(`projects scopeNodes gateEvidence projectObjectives projectMeasurements earnedMediaItems
    scheduleBaselines scheduleActuals calendars recordDependencies recordRecurrences
    records recordChecklistItems recordWatchers workOrders workOrderBids
    runsOfShow cues cueCalls daySheets callSheets sops verbiageTerms
    venues spaces zones capabilityDocuments sitePlans sitePlanPins geofences requirements reconciliations
    shipments shipmentLines dockSlots advancePackets advanceSections advanceSectionChoices beos beoLines
    assetClasses assetUnits assetLots assetIdentifiers assetMaintenanceEvents assetReservations
    shifts rateCards rateCardLines unionLocalRates wageDeterminations earningCodes payPeriods timeOffPolicies
    credentialCategories accessGridEntries certifications
    budgets budgetLines contingencyDraws expenses changeOrders changeOrderLines accountingPeriods journalEntries
    journalLines invoices invoiceLines billingDraws paymentApplications costCenters taxJurisdictions taxRates priceBooks
    rfqs rfqInvitations rfqResponses rfqResponseLines purchaseOrders poLines poChangeOrders goodsReceipts receiptLines
    invoiceMatches catalogBindings vendorProducts
    vendors vendorClasses vendorClassAssignments insuranceCertificates insuranceCertificateInsureds
    requiredAdditionalInsureds sponsorEntitlements
    inspectionTemplates inspectionItems permitRequirements radioChannels
    opportunities opportunityPositions opportunityRequirements opportunityQuestions onboardingRequirements
    reportDefinitions dashboards dashboardTiles templates templateVersions templateItems trashItems`)
)

/** Even a number, a date or a reference here says something about a person's health, pay or identity. */
export const SENSITIVE: ReadonlySet<string> = new Set(
  names(`medicalEncounters incidentParties payRates payrollRuns payrollLines payrollExports perDiems offers
    timeOffRequests taxForms payoutAccounts people personProfiles workDetails emergencyContacts loyaltyPrograms
    rosterEntries backgroundChecks verifications applicationAnswers onboardingItems onboardingVerifications
    engagementDocuments importJobs
    incidents incidentMediaItems chatMessages helpDeskRequests formSubmissions lostFoundItems lostFoundClaims
    poolMembers ratings surveys polls sensitiveConsents
    workDetailShares aurora aiRequests aiSuggestions`)
)

/** A shift is about work, but why one is cancelled is often about its worker. */
export const isAboutAPerson = (resource: string, field: string): boolean => resource === "shifts" && field === "reason"

/** The journal may keep this resource's free text. */
export const textIsHarmless = (resource: string): boolean => HARMLESS_TEXT.has(resource)

/** The journal keeps no values at all for this resource, only the names of the fields. */
export const isSensitive = (resource: string): boolean => SENSITIVE.has(resource)
