// The review page: an MCP App that shows the plan which xos_plan has just made.
import { App, applyDocumentTheme, applyHostStyleVariables } from "@modelcontextprotocol/ext-apps"
import { render } from "preact"
import { asRow, asText } from "../src/domain/json.ts"
import { VERSION } from "../src/domain/version.ts"
import { Page } from "./parts/Page.tsx"
import { Session } from "./Session.ts"
import { serverBehind } from "./server.ts"
import { Speaking, voiceFor } from "./words/voice.ts"

const app = new App({ name: "xos-mcp review", version: VERSION })

const draw = (): void => {
  const voice = voiceFor(app.getHostContext()?.locale ?? session.screen.plan?.locale ?? navigator.language)
  document.documentElement.lang = voice.language
  document.title = voice.words.pageTitle
  render(
    <Speaking.Provider value={voice}>
      <Page screen={session.screen} session={session} />
    </Speaking.Provider>,
    document.body
  )
}

const followHost = (): void => {
  const { styles, theme } = app.getHostContext() ?? {}
  if (theme) applyDocumentTheme(theme)
  if (styles?.variables) applyHostStyleVariables(styles.variables)
  draw()
}

// A host that refuses the update leaves the model with xos_history, and with what xos_apply answers.
const tellModel = (text: string): void =>
  void app.updateModelContext({ content: [{ type: "text", text }] }).catch(() => {})

const session: Session = new Session(serverBehind(app), draw, tellModel)

app.addEventListener("hostcontextchanged", followHost)
app.addEventListener("toolcancelled", () => void session.start(undefined))
app.addEventListener("toolresult", ({ isError, structuredContent }) => {
  void session.start((!isError && asText(asRow(structuredContent).plan_id)) || undefined)
})

// The plan may have been applied or undone elsewhere while the person was away.
window.addEventListener("focus", () => void session.follow())
document.documentElement.addEventListener("pointerenter", () => void session.follow())

draw()
void app.connect().then(followHost)
