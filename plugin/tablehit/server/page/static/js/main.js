// The frame of the page: navigation, preferences, and the view that the address names.
import { html, render, useEffect, useRef } from "../vendor/preact.js";
import { language, setLanguage, t } from "./i18n.js";
import { link, route } from "./router.js";
import { loadStatus, status } from "./status.js";
import { switchTheme } from "./theme.js";
import { Icon } from "./ui/icon.js";
import { KeyButton } from "./ui/permission.js";
import { Empty, Failure, Loaded, Loading, useLoad } from "./ui/states.js";
import { Toasts } from "./ui/toast.js";
import "./zh.js";

/** Each view is loaded when it is first opened. `under` is the tab that stands for one which has none. */
const VIEWS = {
  ask: { icon: "ask", title: () => t("Ask"), load: () => import("./views/ask/view.js") },
  files: { icon: "folder", title: () => t("Files"), load: () => import("./views/files/view.js") },
  sheet: { under: "files", title: () => t("Sheet"), load: () => import("./views/sheet/view.js") },
  knowledge: { icon: "book", title: () => t("Knowledge"), load: () => import("./views/knowledge/view.js") },
  history: { icon: "clock", title: () => t("History"), load: () => import("./views/history/view.js") },
};

function App() {
  const { view, params } = route.use();
  const name = Object.hasOwn(VIEWS, view) ? view : "ask";
  const [chosen, server] = [language.use(), status.use()];
  const connecting = useLoad(loadStatus);
  const main = useRef();
  useEffect(() => {
    document.documentElement.lang = chosen === "zh" ? "zh-CN" : "en";
    document.title = `${VIEWS[name].title()} · tablehit`;
  }, [name, chosen]);
  useEffect(() => {
    main.current.scrollTo(0, 0);
    if (!main.current.contains(document.activeElement)) main.current.focus();
  }, [name]);

  return html`<button class="skip" onClick=${() => main.current.focus()}>${t("Skip to the content")}</button>
    <${Bar} current=${VIEWS[name].under ?? name} server=${server} />
    <main ref=${main} tabindex="-1">
      ${server ? html`<${View} key=${name} name=${name} params=${params} />` : html`<${Connecting} state=${connecting} />`}
    </main>
    <${Toasts} />`;
}

function View({ name, params }) {
  return html`<${Loaded} state=${useLoad(VIEWS[name].load)}>${(module) => html`<${module.default} params=${params} />`}<//>`;
}

function Connecting({ state: { error, reload } }) {
  if (!error) return html`<${Loading} />`;
  if (error.status !== 401) return html`<div class="view"><${Failure} error=${error} retry=${reload} /></div>`;
  return html`<${Empty} icon="key" title=${t("This server needs a key")}>
    <p>${t("Whoever runs the server can give you one.")}</p>
    <${KeyButton} class="primary">${t("Enter a key")}<//>
  <//>`;
}

function Bar({ current, server }) {
  const inChinese = language.get() === "zh";
  const user = server?.user?.id ?? server?.user;
  return html`<header class="bar">
    <div class="brand">
      <img src="page/icon.svg" alt="" width="30" height="30" />
      <div><strong>tablehit</strong><span class="muted small">${server?.root_name}</span></div>
    </div>
    <nav aria-label=${t("Views")}>
      ${Object.entries(VIEWS).map(
        ([name, { icon, title }]) =>
          icon && html`<a href=${link(name)} aria-current=${name === current ? "page" : null}><${Icon} name=${icon} />${title()}</a>`,
      )}
    </nav>
    ${typeof user === "string" && html`<p class="who muted small">${t("Signed in as {user}", { user })}</p>`}
    <div class="preferences">
      <button class="quiet" lang=${inChinese ? "en" : "zh-CN"} onClick=${() => setLanguage(inChinese ? "en" : "zh")}>
        ${inChinese ? "English" : "中文"}
      </button>
      <button class="quiet" title=${t("Light or dark")} aria-label=${t("Light or dark")} onClick=${switchTheme}>
        <${Icon} name="theme" />
      </button>
    </div>
  </header>`;
}

render(html`<${App} />`, document.getElementById("app"));
