// Reads whose file each entry is from the naming schemes of learning platforms' exports.
import { Buffer } from "node:buffer";
import { statSync } from "node:fs";
import { parse as parseYaml } from "yaml";
import { readText } from "../../base/files.ts";
import { type Entry, isKernel } from "../batch/folder.ts";

/** One entry of the class's directory, as part of one student's work. */
export interface Upload {
  /** Absent if the platform only records that the student submitted. */
  entry?: Entry;
  student: string;
  /** Tells two students of one name apart. */
  studentId?: string;
  /** Sorts in time order. Only one attempt of a student is graded. */
  attempt?: string;
  /** The name that the student gave it, if the platform renamed it. */
  originalName?: string;
  /** Canvas's id of the file, which grows with each upload. */
  fileId?: number;
}

export interface Export {
  uploads: Upload[];
  /** The platform's own files. */
  metadata: Entry[];
}

const CANVAS_NAMES = [String.raw`[1-9]\d{2,}`, String.raw`[1-9]\d+`].map((id) =>
  new RegExp(String.raw`^(.+?)_(?:late_)?(${id})_(?:(${id})_(.+)|(?:text|link)\.html)$`, "i")
);
const MOODLE_NAME = /^(.+?)(?:_+(\d+))?_+assignsubmission_[a-z]+(?:_(.*))?$/;
/** The word "attempt" is in the course's language. */
const BLACKBOARD_NAME = /^(.+_.+?)_\p{L}+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)$/u;
const GRADESCOPE_METADATA = "submission_metadata.yml";

/** `lastfirst_[LATE_]userid_fileid_name` */
function readCanvas(entries: Entry[]): Export {
  const uploads = entries.flatMap((entry) => {
    const match = CANVAS_NAMES.map((pattern) => pattern.exec(entry.name)).find(Boolean);
    if (!match) return [];
    const [, student, studentId, fileId = 0, originalName] = match;
    return { entry, student, studentId, originalName, fileId: Number(fileId) };
  });
  // hw_2026_10_ann.cu and hw_2026_10_bo.cu fit the pattern, but no two files have one id.
  const prefixes = new Set(
    uploads.map((each) => `${each.student}_${each.studentId}_${each.fileId}`),
  );
  const workCount = uploads.filter(({ entry }) => entry.isFolder || isKernel(entry.name)).length;
  return { uploads: prefixes.size === 1 && workCount > 1 ? [] : uploads, metadata: [] };
}

/** `First Last_id_assignsubmission_file_/`, or the same followed by a file's name. */
function readMoodle(entries: Entry[]): Export {
  const uploads = entries.flatMap((entry) => {
    const [, student, studentId = "", name] = MOODLE_NAME.exec(entry.name) ?? [];
    return student ? { entry, student, studentId, originalName: name || undefined } : [];
  });
  return { uploads, metadata: [] };
}

function readMetadata({ path }: Entry): string {
  try {
    return statSync(path).isFile() ? readText(path) : "";
  } catch {
    return ""; // The names of the entries suffice for a row.
  }
}

/** The words, each with its underscore, that all of `names` start with and none ends with. */
function findCommonPrefix(names: string[]): string {
  let prefix = names[0] ?? "";
  do prefix = prefix.replace(/[^_]*_?$/, ""); while (!names.every((n) => n.startsWith(prefix)));
  return prefix;
}

/** `Assignment_user_attempt_date_name`, and a receipt `Assignment_user_attempt_date.txt`. */
function readBlackboard(entries: Entry[]): Export {
  const files = entries.flatMap((entry) => {
    const [, prefix, attempt, name] = BLACKBOARD_NAME.exec(entry.name) ?? [];
    return prefix ? { entry, prefix, attempt, name, receipt: name ? "" : readMetadata(entry) } : [];
  });
  // Both the assignment's name and a user name can have underscores.
  const assignment = findCommonPrefix(files.map(({ prefix }) => prefix));
  const userNames = new Map<string, string>(), originalNames = new Map<string, string>();
  for (const { prefix, receipt } of files) {
    const userName = /^.*\((.+)\)/.exec(receipt)?.[1];
    if (userName && prefix.endsWith(`_${userName}`)) userNames.set(prefix, userName);
    for (const [, from, to] of receipt.matchAll(/Original filename: (.+)\s+Filename: (.+)/g)) {
      if (to.startsWith(prefix) && /^[^./\0][^/\0]*$/.test(from)) originalNames.set(to, from);
    }
  }
  const uploads = files.map(({ entry, prefix, attempt, name }) => ({
    entry: name ? entry : undefined,
    student: userNames.get(prefix) ?? prefix.slice(assignment.length),
    studentId: prefix,
    attempt,
    originalName: originalNames.get(entry.name) ?? name,
  }));
  return { uploads, metadata: files.filter(({ name }) => !name).map(({ entry }) => entry) };
}

interface GradescopeRecord {
  ":submitters": Partial<Record<":name" | ":sid" | ":email", string>>[];
  ":created_at"?: string;
}

/** Ruby writes a name that is not ASCII in Base64. */
const BINARY_TAG = {
  tag: "!binary",
  resolve: (text: string) => Buffer.from(text, "base64").toString(),
};

/** `submission_id/`, with its submitters in the metadata. Each member of a group is a student. */
function readGradescope(entries: Entry[]): Export {
  const metadata = entries.find(({ name }) => name === GRADESCOPE_METADATA);
  if (!metadata) return { uploads: [], metadata: [] };
  try {
    const records: Record<string, GradescopeRecord> = parseYaml(readMetadata(metadata), {
      schema: "failsafe",
      customTags: [BINARY_TAG],
      logLevel: "error",
      maxAliasCount: -1,
    });
    const uploads = Object.entries(records).flatMap(([key, record]) =>
      [record[":submitters"] || []].flat().map((submitter) => ({
        entry: entries.find(({ name }) => name === key),
        student: String(submitter[":name"] || submitter[":email"] || key),
        studentId: String(submitter[":sid"] || submitter[":email"] || key),
        attempt: `${record[":created_at"] ?? ""} ${key}`.trim(),
      }))
    );
    return { uploads, metadata: [metadata] };
  } catch {
    // Each directory is then a student, and the metadata is reported as not used.
    return { uploads: [], metadata: [] };
  }
}

/** `rest` is the entries that follow no platform's scheme. */
export function readExport(entries: Entry[]): { uploads: Upload[]; rest: Entry[] } {
  const uploads: Upload[] = [];
  let rest = entries;
  for (const readPlatform of [readGradescope, readMoodle, readBlackboard, readCanvas]) {
    const found = readPlatform(rest);
    const claimed = new Set([...found.metadata, ...found.uploads.map(({ entry }) => entry)]);
    uploads.push(...found.uploads);
    rest = rest.filter((entry) => !claimed.has(entry));
  }
  return { uploads, rest };
}
