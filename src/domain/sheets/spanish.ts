// Headings in Spanish. Search's glossary is too generous for this: a near miss there is a wrong field here.
import { unaccent } from "../search/text.ts"
import { words } from "../text.ts"

/** Without accents, and without `de` and articles. A bar parts the meanings of a word that has several. */
const ENGLISH: ReadonlyMap<string, string> = new Map(
  `
  titulo=title, nombre=name|full name|given name, nombre completo=full name, nombre pila=given name, apellido=family name,
  descripcion=description, concepto=description, etiqueta=label, nota=note, motivo=reason, razon=reason, mensaje=message,
  clave=key, codigo=code, numero=number, num=number, no=number, nro=number, referencia=reference, posicion=position,
  tipo=kind|type, subtipo=subtype|record subtype, clase=class, categoria=category, estado=state, estatus=state,
  nuevo=new, hecho=done, completado=done, idioma=language, valor=value, visibilidad=visibility, externa=external,
  cantidad=quantity, cant=quantity, precio=price, costo=cost, coste=cost, unitario=unit, unit=unit, unidad=unit,
  precio por unidad=unit price, importe=amount, monto=amount, tarifa=rate, impuesto=tax, iva=tax, envio=shipping,
  flete=shipping, moneda=currency, divisa=currency, presupuesto=budget, linea=line, partida=line|budget line,
  centro costo=cost center, centro coste=cost center, cuenta=account, factura=invoice, gasto=expense, pago=payment|paid,
  orden compra=purchase order, oc=po, pedido=purchase order, orden cambio=change order, orden=order, proveedor=vendor,
  plazo pago=payment terms days, dias pago=payment terms days, fecha entrega=delivery due, entrega=delivery due,
  fecha=date, hora=time, dia=day, inicio=start, comienzo=start, fin=end, final=end, termino=end, finalizacion=end,
  vencimiento=due|expires, vence=due|expires, fecha limite=due, caducidad=expires, emision=issued, periodo=period,
  fecha gasto=incurred, valido desde=valid from, valido hasta=valid to, vigente desde=effective from, hasta=until,
  zona horaria=time zone, huso horario=time zone, minutos=minutes, descanso=scheduled break, desfase=lag,
  minutos descanso=scheduled break, alquiler=hire, proyecto=project, fase=phase, registro=record, tarea=record,
  alcance=scope node, nodo alcance=scope node, nodo=node, padre=parent, predecesora=predecessor, sucesora=successor,
  predecesor=predecessor, sucesor=successor, dependencia=dependency, bloqueo=blocker text, turno=shift,
  responsable=owner|accountable, propietario=owner, dueno=owner, encargado=owner, persona=person, miembro=member,
  trabajador=worker, titular=holder person, rol=role, puesto=role, equipo=team, cliente=client counterparty,
  recinto=venue, sede=venue, direccion=street address|direction, ciudad=locality, localidad=locality, region=region,
  postal=postal, latitud=latitude, longitud=longitude, aseguradora=insurer, poliza=policy identifier,
  cobertura=coverage, limite=limit, documento=document, certificacion=certification, gravedad=severity, id=id`
    .split(",")
    .map((entry) => entry.trim().split("=") as [string, string])
)

const LEFT_OUT = new Set(["de", "del", "el", "la", "los", "las"])
const MOST_WORDS = 5

const meaningsOf = (phrase: string): ReadonlyArray<string> | undefined =>
  (ENGLISH.get(phrase) ?? ENGLISH.get(phrase.replace(/s$/, "")) ?? ENGLISH.get(phrase.replace(/es$/, "")))?.split("|")

/** The longest phrase that is known comes first, so that `zona horaria` is one thing. */
const translations = (said: ReadonlyArray<string>): ReadonlyArray<ReadonlyArray<string>> => {
  if (said.length === 0) return [[]]
  const length = said.findLastIndex((_, at) => meaningsOf(said.slice(0, at + 1).join(" "))) + 1
  const meanings = meaningsOf(said.slice(0, length).join(" ")) ?? []
  return meanings.flatMap((meaning) => translations(said.slice(length)).map((rest) => [meaning, ...rest]))
}

/** What a heading may be in English, in either order: `Fecha de inicio` is `start date`. Empty if a word is unknown. */
export const fromSpanish = (heading: string): ReadonlyArray<string> => {
  const said = words(unaccent(heading.replace(/\bn\.? ?[º°]|#/gi, " no "))).filter((word) => !LEFT_OUT.has(word))
  if (said.length === 0 || said.length > MOST_WORDS) return []
  return translations(said).flatMap((parts) => [parts.toReversed().join(" "), parts.join(" ")])
}
