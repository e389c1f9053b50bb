/** Hands the browser a file to download: a blob, or a data address. */
export function saveFile(name: string, content: Blob | string) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
