// Markup in which every value is text, unless it is markup already.

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function toMarkup(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(toMarkup).join("");
  const isShown = typeof content === "string" || typeof content === "number";
  return isShown ? `${content}`.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`) : "";
}

export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.reduce((markup, part, index) => markup + toMarkup(values[index - 1]) + part));

/** Sets the commands as code where they stand in backticks. Any other backtick may be somebody else's, and stays. */
export function markCommands(text: string, [command, ...others]: readonly string[]): Content {
  if (command === undefined || !text.includes("`")) return text;
  const parts = text.split(`\`${command}\``);
  return parts.map((part, index) => [index > 0 && html`<code>${command}</code>`, markCommands(part, others)]);
}

export const drawList = (items: readonly Content[]): Content =>
  items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;

/** Says what the page leaves out, and which command prints it. */
export const drawCutNote = (text: string, command?: string): Html =>
  html`<p class="cut">${text}${command ? html`: <code>${command}</code>` : "."}</p>`;

/** A folded block. The browser opens it when a link leads inside. */
export const fold = (title: Content, content: Content, isOpen = false): Html =>
  html`<details class="more"${isOpen && html` open`}><summary>${title}</summary>${content}</details>`;

export const linkIteration = (n: number, text: Content = `#${n}`): Html => html`<a href="#iteration-${n}">${text}</a>`;

/** On a narrow screen each row becomes a card, whose cells take their labels from the header. */
export function drawTable(header: readonly string[], rows: readonly (readonly Content[])[], style = ""): Html {
  const cells = (row: readonly Content[]): Content =>
    row.map((cell, index) => html`<td data-label="${header[index]}">${cell}</td>`);
  return html`<table class="${style}"><thead><tr>${header.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>\n`)}</tbody></table>`;
}

export type Tone = "good" | "warn" | "bad" | "plain";
export const drawPill = (tone: Tone, text: string): Html => html`<span class="pill ${tone}">${text}</span>`;
