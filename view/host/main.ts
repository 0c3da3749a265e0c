// The browser's half of `npm run review`: it shows the page as a chat host would, and lists what the model is told.
import {
  AppBridge,
  type McpUiHostContext,
  type McpUiStyles,
  PostMessageTransport
} from "@modelcontextprotocol/ext-apps/app-bridge"

type ToolResult = Parameters<AppBridge["sendToolResult"]>[0]

interface Made {
  readonly html: string
  readonly input: Record<string, unknown>
  readonly result: ToolResult
}

const element = <A extends HTMLElement>(id: string): A => document.getElementById(id) as A
const chosen = (id: string): string => element<HTMLSelectElement>(id).value

const post = async <A>(path: string, body: unknown): Promise<A> => {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) })
  const answer = await response.json()
  if (!response.ok) throw Object.assign(new Error(answer.message), { code: answer.code })
  return answer
}

const contextNow = (): McpUiHostContext => ({
  theme: chosen("theme") === "dark" ? "dark" : "light",
  locale: chosen("locale"),
  styles: { variables: { "--font-sans": "Inter, system-ui, sans-serif" } as McpUiStyles }
})

const textOf = (blocks: ToolResult["content"] = []): string =>
  blocks.map((block) => (block.type === "text" ? block.text : "")).join("\n")

let shown: { readonly made: Made; readonly bridge: AppBridge } | undefined

const show = async (made: Made): Promise<void> => {
  await shown?.bridge.close()
  const frame = Object.assign(document.createElement("iframe"), { title: "The review page" })
  frame.sandbox.add("allow-scripts")
  element("stage").replaceChildren(frame)
  element("result").textContent = textOf(made.result.content)
  element("context").textContent = ""

  const capabilities = { serverTools: {}, updateModelContext: { text: {} } }
  const bridge = new AppBridge(null, { name: "npm run review", version: "1" }, capabilities, {
    hostContext: contextNow()
  })
  shown = { made, bridge }
  bridge.oncalltool = (params) => post("call", params)
  bridge.onupdatemodelcontext = async ({ content }) => {
    element("context").textContent = textOf(content)
    return {}
  }
  bridge.addEventListener("sizechange", ({ height }) => {
    frame.style.height = `${height}px`
  })
  bridge.addEventListener("initialized", async () => {
    await bridge.sendToolInput({ arguments: made.input })
    await bridge.sendToolResult(made.result)
  })
  const inside = frame.contentWindow as Window
  await bridge.connect(new PostMessageTransport(inside, inside))
  frame.srcdoc = made.html
}

const followChoices = (): void => {
  document.documentElement.style.colorScheme = chosen("theme")
  element("stage").style.maxWidth = chosen("width")
  shown?.bridge.setHostContext(contextNow())
}

for (const id of ["theme", "locale", "width"]) element(id).addEventListener("change", followChoices)
element("reopen").addEventListener("click", () => shown && show(shown.made))
followChoices()

void post<ReadonlyArray<string>>("plans", {}).then((names) => {
  const buttons = names.map((name) => {
    const button = Object.assign(document.createElement("button"), { textContent: name })
    button.addEventListener("click", async () => show(await post("plan", { name })))
    return button
  })
  element("plans").replaceChildren(...buttons)
})
