// What the name of a file in a class says about it.

const ARCHIVE_EXTENSION = /\.(?:zip|7z|rar|tar|tgz|tbz2?|txz|(?:tar\.)?(?:gz|bz2|xz|zst))$/i;

export const isArchive = (name: string): boolean => ARCHIVE_EXTENSION.test(name);
export const isHeader = (name: string): boolean => /\.(?:cuh|h|hh|hpp|hxx|inc|inl)$/i.test(name);
export const isCode = (name: string): boolean =>
  isHeader(name) || /\.(?:cu|cuda|c|cc|cpp|cxx)$/i.test(name);
/** Whether it can hold a kernel. */
export const isSource = (name: string): boolean =>
  isCode(name) || /\.(?:txt|md|ipynb)$/i.test(name);
/** What a student may submit instead of code. */
export const isDocument = (name: string): boolean =>
  /\.(?:pdf|docx?|odt|rtf|pages|png|jpe?g|heic)$/i.test(name);

/** Hidden files, and what tools generate. It never holds a student's work. */
export const isGenerated = (name: string): boolean =>
  /^(?:\.|(?:__MACOSX|CMakeFiles|__pycache__|node_modules|site-packages)$|tmpxft_)|\.cudafe1\./
    .test(name);

/** "ann.tar.gz" and "ann.cu.txt" give "ann". */
export function removeExtension(name: string): string {
  if (isArchive(name)) return name.replace(ARCHIVE_EXTENSION, "");
  return name.replace(/(?:\.cuh?(?=\.txt$))?\.\w+$/i, "");
}

/** Lower-case words, split at punctuation, digits and camel case. */
const splitWords = (name: string): string[] =>
  name.normalize().replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase().match(/\p{L}+/gu) ?? [];

const createWordSet = (words: string) => new Set(words.split(/\s+/));

const HANDOUT_WORDS = createWordSet(
  `baseline check common example given handout helper helpers provided ref reference sample
  skeleton starter template util utils`,
);
const DRAFT_WORDS = createWordSet(
  "backup bak bench benchmark broken copy draft naive old orig scratch test tests tmp",
);
const COURSEWORK_WORDS = HANDOUT_WORDS.union(DRAFT_WORDS).union(createWordSet(
  `answer assignment block build cmake coalesce coalesced code cpu cuda d data doc docs ex exercise
  fast final gemm gpu grades homework host hw inc include instructions kernel kernels lab lib lists
  main makefile mat matmul matrix mm mul mult multiplication multiply my new notes opt optimized out
  output part problem project q readme report results roster rubric run screenshot sgemm shared smem
  solution source spec src step syllabus task tile tiled tiling v vectorize version warp writeup`,
));

export const isHandoutName = (name: string): boolean =>
  splitWords(name).some((word) => HANDOUT_WORDS.has(word));

/** Whether it names a whole class, as a platform's download does. */
export const isClassName = (name: string): boolean =>
  /submissions|students|gradebook|(?<![a-z])(?:class|classroom|export|section)(?![a-z])/i.test(
    name,
  );

/** Such as "old/matmul.cu" or "test_gemm.cu". */
export const isDraftPath = (path: string): boolean =>
  isHandoutName(path) || splitWords(path).some((word) => DRAFT_WORDS.has(word));

/** Whether it names a piece of work, as "hw2" and "matmul_tiled" do, and so not a person. */
export function isCourseworkName(stem: string): boolean {
  const words = splitWords(stem);
  // A long number is a student's id.
  return !/^\d{3}|\d{5}/.test(stem) && words.every((word) => COURSEWORK_WORDS.has(word));
}
