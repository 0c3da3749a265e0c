import { type ResourceSpec, STANDARD_VERBS } from "../model.ts"
import { onRow, transition } from "./actions.ts"

const CHANGE_ORDER_STATE = "enum(Proposed|Priced|Approved|Rejected|Canceled)"

export const moneyResources: ReadonlyArray<ResourceSpec> = [
  {
    name: "budgets",
    module: "Finance",
    path: "/budgets",
    about: "A budget holds a project's estimated costs in one currency.",
    read: "finance.budget.read",
    write: "finance.budget.write",
    verbs: STANDARD_VERBS,
    fields: { project_id: "uuid R >projects", name: "name Ru", currency_code: "cur Ru", is_baseline: "bool cu" },
    actions: {
      summary: {
        route: "GET /{id}/summary",
        summary: "Total the budget's estimate, commitments, actuals and variance",
        reply: {
          budget_id: "uuid",
          estimate: "MoneyTotal",
          committed: "MoneyTotal",
          actual: "MoneyTotal",
          variance: "MoneyTotal"
        }
      }
    }
  },
  {
    name: "budgetLines",
    module: "Finance",
    path: "/budget-lines",
    about: "A budget line estimates one cost, in its budget's currency.",
    read: "finance.budget.read",
    write: "finance.budget.write",
    verbs: STANDARD_VERBS,
    unique: [["budget_id", "line_number"]],
    fields: {
      budget_id: "uuid R ^budgets",
      urid: "urid? Ru",
      xyz: "enum(X|Y|Z) Ru",
      xyz_basis: "name Ru",
      description: "text Ru",
      line_number: "int Ru",
      cost_center_id: "uuid? cu >costCenters",
      line_type: "state(Cost|Labor|Fee|Contingency) cu",
      grade_code: "code? cu",
      element_id: "ItemId? cu >canonElements",
      quantity: "quantity cu =1",
      unit_basis: "UnitCode? cu",
      unit_price_minor: "money? cu",
      phase_code: "phase? cu >canonPhases",
      tier_code: "TierCode? cu",
      line_total_minor: "money?",
      actual_minor: "money?",
      account_code: "code? >canonGlAccounts"
    }
  },
  {
    name: "expenses",
    module: "Finance",
    path: "/expenses",
    about: "An expense is money spent against a budget line, which someone else must approve.",
    read: "finance.expense.read",
    write: "finance.expense.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      budget_line_id: "uuid R >budgetLines",
      description: "text Ru",
      amount_minor: "money? Ru",
      currency_code: "cur Ru",
      incurred_on: "date Ru",
      counterparty_id: "uuid? cu",
      submitter_person_id: "uuid? >people",
      expense_state: "enum(Proposed|Approved|Rejected|Paid|Canceled)"
    },
    actions: {
      submit: { route: "POST /{id}/submit", summary: "Submit the expense for approval" },
      approve: { route: "POST /{id}/approve", summary: "Approve the expense", capability: "finance.expense.approve" }
    }
  },
  {
    name: "costCenters",
    module: "Finance",
    path: "/cost-centers",
    about: "A cost center is a part of the business that costs are booked to.",
    read: "finance.gl.read",
    write: "finance.cost_center.write",
    verbs: STANDARD_VERBS,
    unique: [["code"]],
    fields: {
      code: "code Ru",
      name: "name Ru",
      kind: "enum(Standing|Overhead|Event) Ru",
      scope_node_id: "uuid? cu >scopeNodes",
      template_id: "code?"
    }
  },
  {
    name: "changeOrders",
    module: "Finance",
    path: "/change-orders",
    about: "A change order adds to or takes from a budget, once it is priced and approved.",
    read: "finance.change_order.read",
    write: "finance.change_order.write",
    verbs: ["list", "create", "get", "update"],
    fields: {
      project_id: "uuid R >projects",
      budget_id: "uuid R >budgets",
      title: "name Ru",
      reason: "reason? cu",
      order_type_enum_id: "code? cu >canonStdEnumerations",
      schedule_impact_days: "int? cu",
      client_impact: "text? cu",
      change_order_number: "int",
      change_order_state: CHANGE_ORDER_STATE,
      requested_by: "uuid? >people",
      priced_by: "uuid? >people",
      total: "MoneyTotal",
      approved_at: "ts?",
      approved_by: "uuid? >people"
    },
    lifecycle: {
      name: "change_order",
      field: "change_order_state",
      staleIsConflict: true,
      moves: { Proposed: ["Priced", "Rejected", "Canceled"], Priced: ["Proposed", "Approved", "Rejected", "Canceled"] }
    },
    actions: {
      transition: transition("change order", CHANGE_ORDER_STATE),
      approve: onRow("approve", "Approve the change order", "finance.change_order.approve")
    }
  },
  {
    name: "changeOrderLines",
    module: "Finance",
    path: "/change-order-lines",
    about: "A change order line prices one part of a change, in the currency of the order's budget.",
    read: "finance.change_order.read",
    write: "finance.change_order.price",
    verbs: STANDARD_VERBS,
    fields: {
      change_order_id: "uuid R ^changeOrders",
      urid: "urid? Ru",
      description: "text Ru",
      budget_line_id: "uuid? cu >budgetLines",
      quantity: "quantity cu =1",
      unit_price_minor: "money? cu",
      is_no_cost: "bool cu",
      account_code: "code? >canonGlAccounts",
      cost_center_id: "uuid? >costCenters"
    }
  }
]
