import pluralize from "pluralize"

/** `purchaseOrders` and `purchase_orders` both give "purchase orders". */
export const words = (name: string): string =>
  name
    .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase()

export const singularWords = (name: string): string => pluralize.singular(words(name))

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

export const pascalCase = (phrase: string): string => words(phrase).split(" ").map(capitalised).join("")

export const snakeCase = (phrase: string): string => words(phrase).replaceAll(" ", "_")

export const pathParameters = (path: string): Array<string> =>
  path
    .split("/")
    .filter((segment) => segment.startsWith("{"))
    .map((segment) => segment.slice(1, -1))
