import type { Count, Words } from "./english.ts"
import { capitalised, plainName } from "./names.ts"
import vocabulary from "./spanish-names.json" with { type: "json" }
import sentences from "./spanish-sentences.json" with { type: "json" }

const FIELDS = new Map(Object.entries(vocabulary.fields))
const RESOURCES = new Map(Object.entries(vocabulary.resources))
const VERBS = new Map(Object.entries(vocabulary.verbs))
const SENTENCES = new Map(Object.entries(sentences))

const some = ({ n, text }: Count, one: string, many = `${one}s`): string => `${text} ${n === 1 ? one : many}`

export const spanish: Words = {
  pageTitle: "Revisar un plan",
  preparing: "Preparando el plan…",
  noPlan: "No se creó ningún plan y no se cambió nada.",
  cannotShow: "No se puede mostrar este plan.",
  toReview: (changes) => `Revisa ${some(changes, "cambio")}`,
  undoToReview: (changes) => `Revisa la reversión: ${some(changes, "cambio")}`,
  planOf: (changes) => `Un plan de ${some(changes, "cambio")}`,
  undoOf: (changes) => `Una reversión de ${some(changes, "cambio")}`,
  nothingToDo: "No hay nada que cambiar",
  nothingToUndo: "No se puede deshacer nada",
  states: {
    waiting: "Aún sin aplicar",
    applying: "En curso",
    unfinished: "Sin terminar",
    applied: "Aplicado",
    discarded: "Descartado",
    expired: "Vencido",
    "partly undone": "Deshecho en parte",
    undone: "Deshecho"
  },

  irreversible: "No se puede deshacer",
  notified: "A quién se avisa",
  warnings: "Ten en cuenta",
  notes: "Notas",
  ofThem: (rows) => `afecta a ${rows.text}`,
  claim: "El motivo que da el asistente, que nadie ha comprobado",
  sentence: (text) => SENTENCES.get(text),

  overview: "En total",
  step: ({ merged = 1, step }) => `Paso ${step}${merged > 1 ? ` y ${merged - 1} más del mismo tipo` : ""}`,
  deed: ({ kind, resource, verb }, rows) => {
    const action = VERBS.get(kind === "action" ? verb : kind) ?? `${capitalised(plainName(verb))}:`
    const [one, many] = RESOURCES.get(resource) ?? ["fila", "filas"].map((noun) => `${noun} de ${plainName(resource)}`)
    return `${action} ${some(rows, one ?? resource, many)}`
  },
  field: (name) => FIELDS.get(name) ?? capitalised(plainName(name)),
  rows: (rows) => some(rows, "fila"),
  later: (length) => `${length} más tarde`,
  earlier: (length) => `${length} antes`,
  unmoved: "sin mover",
  between: (least, most) => `de ${least} a ${most}`,
  cleared: "se vacía",
  otherValues: (others) => `y ${some(others, "valor", "valores")} más`,
  sum: (field, currency) => `${field}, suma${currency ? ` (${currency})` : ""}`,
  largest: (amount) => `Importe más alto: ${amount}`,
  timeline: "Cronología",
  before: "Antes",
  after: "Después",

  filter: "Filtrar por nombre, campo o valor",
  matching: (shown, all) =>
    `Se muestran ${shown.text} de ${some(all, "fila")}. El filtro solo cambia lo que ves, no el plan.`,
  showMore: (left) => `Mostrar más (quedan ${left.text})`,
  newRow: "Fila nueva",
  unnamedRow: "Fila sin nombre",
  progress: { applied: "Aplicado", failed: "Falló", unknown: "Se desconoce", not_attempted: "Sin aplicar" },

  empty: "vacío",
  hidden: "oculto",
  yes: "Sí",
  no: "No",
  minorUnits: (amount) => `${amount} unidades menores, moneda desconocida`,
  unnamed: { unreadable: "no se pudo leer el nombre", "not found": "no se encontró", nameless: "sin nombre" },
  fromStep: (step) => `del paso ${step}`,

  apply: (changes) => `Aplicar ${some(changes, "cambio")}`,
  applyUndo: "Aplicar la reversión",
  applyRest: (changes) => `Aplicar lo que falta (${changes.text})`,
  discard: "Descartar",
  discardRest: "Descartar el resto",
  undo: "Deshacer…",
  seeUndo: "Ver la reversión",
  back: "Volver al plan",
  busy: {
    applying: "Aplicando. Deja esta página abierta: un plan largo espera a XOS de vez en cuando.",
    discarding: "Descartando…",
    "planning the undo": "Preparando la reversión. La verás antes de que cambie nada.",
    opening: "Abriendo…"
  },
  outcomes: {
    waiting: "Todavía no ha cambiado nada en XOS.",
    applying: "Este plan se está aplicando, o espera tu respuesta en otra ventana.",
    unfinished: "El plan no terminó. Lo que se aplicó sigue aplicado.",
    applied: "Listo. Se aplicaron todos los cambios.",
    discarded: "Descartado. Ya no se puede aplicar nada más de este plan.",
    expired: "Este plan venció. Pide uno nuevo al asistente.",
    "partly undone": "Este plan solo se deshizo en parte. Su reversión muestra lo que queda.",
    undone: "Este plan se aplicó y después se deshizo."
  },
  appliedOf: (applied, all) => `Aplicados: ${applied.text} de ${all.text}`,
  failures: "Qué salió mal",
  causes: {
    row_changed: "Alguien cambió esta fila después de crearse el plan, así que no se tocó.",
    api_error: "XOS no lo aceptó.",
    not_applied: "XOS guardó solo algunos de los valores.",
    network_error: "No se pudo conectar con XOS.",
    outcome_unknown: "XOS no dio una respuesta clara. Mira la fila en XOS antes de repetirlo.",
    write_limit_reached: "Esto supera el límite de cambios del servidor.",
    possible_repeat: "Esto podría repetir un cambio anterior, así que no se envió nada.",
    outside_write_scope: "Este servidor no tiene permiso para hacer estos cambios.",
    not_confirmed: "La página estaba desactualizada y no se envió nada. Revisa el plan y vuelve a pulsar Aplicar.",
    no_answer: "El servidor no respondió. Lo que ves aquí puede estar desactualizado.",
    refused: "El servidor lo rechazó.",
    other: "No se pudo hacer."
  }
}
