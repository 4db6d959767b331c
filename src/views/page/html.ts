// Markup in which every value is text, unless it is markup already.

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  const isShown = typeof content === "string" || typeof content === "number";
  return isShown ? `${content}`.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`) : "";
}

export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.reduce((markup, part, index) => markup + markupOf(values[index - 1]) + part));

/** A sentence of ours, in which backticks enclose commands. */
export const sentence = (text: string): Content =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

export const list = (items: readonly Content[]): Content =>
  items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;

/** Says what the page leaves out, and where to find it. */
export const cutNote = (text: string): Html => html`<p class="cut">${sentence(text)}</p>`;

/** On a narrow screen each row becomes a card, whose cells take their labels from the header. */
export function tableOf(header: readonly string[], rows: readonly (readonly Content[])[], style = ""): Html {
  const cells = (row: readonly Content[]): Content =>
    row.map((cell, index) => html`<td data-label="${header[index]}">${cell}</td>`);
  return html`<table class="${style}"><thead><tr>${header.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>\n`)}</tbody></table>`;
}

export type Tone = "good" | "warn" | "bad" | "plain";
export const pill = (tone: Tone, text: string): Html => html`<span class="pill ${tone}">${text}</span>`;
