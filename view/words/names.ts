export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

/** An API name in plain words: `unit_price_minor` is "unit price", and `purchaseOrders` is "purchase orders". */
export const plainName = (name: string): string =>
  name
    .replace(/(.)_(minor|enum_id|id)$/, "$1")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase()
