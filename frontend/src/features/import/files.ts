/** Getting files from the user, and to the server. */

import { uploadFile } from "@/lib/api";

/** By path. */
export type Files = Record<string, File>;

export async function droppedFiles(transfer: DataTransfer): Promise<Files> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return Object.fromEntries((await Promise.all(entries.map(filesIn))).flat());
}

async function filesIn(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // A folder comes in batches, the last of which is empty.
  for (let size = -1; size < children.length; ) {
    size = children.length;
    children.push(
      ...(await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))),
    );
  }
  const visible = children
    .filter(({ name }) => !name.startsWith("."))
    .sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(visible.map(filesIn))).flat();
}

/** Each file's SHA-256. `onProgress` gets the share of all bytes that is sent. */
export async function uploadAll(files: Files, onProgress: (share: number) => void) {
  const total = Object.values(files).reduce((sum, { size }) => sum + size, 0) || 1;
  const hashes: Record<string, string> = {};
  let done = 0;
  for (const [name, file] of Object.entries(files)) {
    hashes[name] = (await uploadFile(file, (bytes) => onProgress((done + bytes) / total))).sha256;
    done += file.size;
  }
  return hashes;
}
