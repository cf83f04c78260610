/* The types of our conditions, and the reasons that they and our Events give. Alerts and scripts match these words, so
 * none is ever renamed. */
#pragma once

#define CONDITION_READY "Ready"
#define CONDITION_STALLED "Stalled"
#define CONDITION_SLARK_RELOADED "SlarkReloaded"
#define CONDITION_METRICS_FOUND "MetricsFound"
#define CONDITION_RULES_LOADED "RulesLoaded"
#define CONDITION_BILLING "Billing"
#define CONDITION_HISTORY "History"
#define CONDITION_BILLS_WRITTEN "BillsWritten"
#define CONDITION_INVOICING "Invoicing"
#define CONDITION_INVOICES_WRITTEN "InvoicesWritten"
#define CONDITION_WITHIN_BUDGET "WithinBudget"
#define CONDITION_BLOCKING "Blocking"
#define CONDITION_EVENTS_WRITTEN "EventsWritten"

/* Of any kind. */
#define REASON_INVALID_SPEC "InvalidSpec"
#define REASON_CONFLICT "Conflict"

/* A BillingItem's Ready. */
#define REASON_APPLIED "Applied"
#define REASON_MISSING_CRD "MissingCRD"
#define REASON_FORBIDDEN "Forbidden"
#define REASON_API_ERROR "APIError"

/* SlarkReloaded. */
#define REASON_RELOADED "Reloaded"
#define REASON_SKIPPED "Skipped"
#define REASON_NO_PODS "NoPods"
#define REASON_NOT_APPLIED "NotApplied"
#define REASON_RESTART_PENDING "RestartPending"
#define REASON_RESTARTING "Restarting"
#define REASON_NO_CONTROLLER "NoController"
#define REASON_MALFORMED_CONFIG "MalformedConfig"
#define REASON_EVICTION_REFUSED "EvictionRefused"

/* MetricsFound. Some only give a method its message. */
#define REASON_FOUND "Found"
#define REASON_IDLE "Idle"
#define REASON_UNREACHABLE "Unreachable"
#define REASON_QUERY_FAILED "QueryFailed"
#define REASON_NOT_SCRAPED "NotScraped"
#define REASON_NO_MATCH "NoMatch"
#define REASON_EMPTY_RESULT "EmptyResult"
#define REASON_NO_COVERAGE "NoCoverage"
#define REASON_MISSING_LABEL "MissingLabel"
#define REASON_WRONG_CLUSTER "WrongCluster"
#define REASON_SEVERAL_CLUSTERS "SeveralClusters"

/* RulesLoaded, which may be Unreachable, MissingCRD or NotNeeded too. */
#define REASON_LOADED "Loaded"
#define REASON_NO_RULES "NoRules"
#define REASON_RECORDED "Recorded"
#define REASON_NOT_YET_EVALUATED "NotYetEvaluated"
#define REASON_RULES_UNLISTED "RulesUnlisted"
#define REASON_RULES_NOT_LOADED "RulesNotLoaded"
#define REASON_RULE_FAILING "RuleFailing"
#define REASON_RULE_REWRITTEN "RuleRewritten"
#define REASON_DUPLICATE_RECORD "DuplicateRecord"

/* A CostModel's Ready. */
#define REASON_RESOLVED "Resolved"
#define REASON_UNRESOLVED_PRICE "UnresolvedPrice"
#define REASON_SAME_SOURCE "SameSource"

/* Billing, whose reason may also be the phase of an incomplete hour. */
#define REASON_BILLING "Billing"
#define REASON_NOTHING_TO_BILL "NothingToBill"
#define REASON_CLUSTER_NOT_METERED "ClusterNotMetered"
#define REASON_TOTAL_TOO_LARGE "TotalTooLarge"
#define REASON_CANNOT_WATCH "CannotWatch"
#define REASON_LEDGER_UNAVAILABLE "LedgerUnavailable"
#define REASON_LEDGER_BEHIND "LedgerBehind"
#define REASON_LEDGER_MISMATCH "LedgerMismatch"

/* History, which is there only while it is False. */
#define REASON_OLDER_HOUR_FAILED "OlderHourFailed"
#define REASON_CORRECTION_FAILED "CorrectionFailed"

/* Invoicing, which may be InvalidSpec, Conflict, CannotWatch or LedgerUnavailable too. */
#define REASON_DRAFTING "Drafting"
#define REASON_MONTH_NOT_OVER "MonthNotOver"
#define REASON_HOURS_UNFINISHED "HoursUnfinished"
#define REASON_CORRECTION_PENDING "CorrectionPending"
#define REASON_NOT_READY "NotReady"
#define REASON_INVALID_CONTRACT "InvalidContract"
#define REASON_NO_ISSUER "NoIssuer"
#define REASON_TOO_LARGE "TooLarge"

/* A Contract's Ready. */
#define REASON_ACCEPTED "Accepted"
#define REASON_NOT_INVOICED "NotInvoiced"

/* A Budget's Ready, which may be Accepted, InvalidSpec, NotReady, TooLarge, TotalTooLarge or LedgerUnavailable too. */
#define REASON_UNKNOWN_MODEL "UnknownModel"

/* WithinBudget, which may be NoMatch too. */
#define REASON_ON_TRACK "OnTrack"
#define REASON_THRESHOLD_PASSED "ThresholdPassed"
#define REASON_FORECAST_OVERRUN "ForecastOverrun"
#define REASON_EXHAUSTED "Exhausted"

/* Blocking, which may be CannotWatch, Conflict or WriteFailed too. */
#define REASON_BLOCKED "Blocked"
#define REASON_NOT_NEEDED "NotNeeded"
#define REASON_NOT_ENFORCED "NotEnforced"
#define REASON_NO_NAMESPACE "NoNamespace"

/* BillsWritten, InvoicesWritten and EventsWritten. */
#define REASON_WRITE_FAILED "WriteFailed"

/* Only of Events. */
#define REASON_CONFIG_CHANGED "ConfigChanged"
#define REASON_PRICE_JUMP "PriceJump"
