// The C++ that joins a user's file to native/guest/call.cpp, and the binding that steers it.
import { ARGUMENTS, ELEMENTS, MATRIX_NAMES, SIZE_NAMES, type SizeName } from "../call.ts";
import { type Binding, type Candidate, listElements } from "./candidate.ts";

export const MAX_SLOT_COUNT = 32;

/** The file name that compiler errors in a candidate's statement have. */
export const getCandidateLabel = (index: number): string => `sgemm-candidate-${index}.cu`;

function formatCase(candidate: Candidate, index: number, fileName: string): string {
  const { matrices, origin, line, scalarElement } = candidate;
  const slots = matrices.map((_, slot) => `sgemmSlots[${slot}]`);
  const pointers = matrices.map((_, slot) =>
    origin === "given" ? MATRIX_NAMES[slot] : `sgemmMatrix${slot}`
  );
  const statement = candidate.format({
    matrices: slots.map((slot, index) => ({
      pointer: pointers[index],
      rows: `sgemmRows[${slot}]`,
      cols: `sgemmCols[${slot}]`,
      stride: `sgemmSizes[3 + ${slot}]`,
    })),
    integers: Array.from(
      { length: MAX_SLOT_COUNT - matrices.length },
      (_, index) => `sgemmIntegers[${matrices.length + index}]`,
    ),
  });
  const declarations = matrices.map(({ element }, index) =>
    `auto* ${pointers[index]} = static_cast<${element}*>(sgemmMatrices[${slots[index]}]);`
  );
  const isOnUserLine = origin === "given" && line;
  return `case ${index}: {
    ${declarations.join(" ")}
    ${scalarElement} alpha = sgemmAlpha, beta = sgemmBeta;
    #line ${isOnUserLine ? `${line} "${fileName}"` : `1 "${getCandidateLabel(index)}"`}
    ${statement};
    #line 1 "workbench"
    break;
  }`;
}

/** Defines what call.cpp declares. A file's `main` often has macros with the arguments' names. */
export function formatAdapter(candidates: readonly Candidate[], fileName: string): string {
  return `${ARGUMENTS.map((name) => `#undef ${name}`).join("\n")}
  #pragma nv_diag_suppress 177, 550
  extern "C" cudaError_t sgemmCall(int sgemmIndex, const int* sgemmSlots, const int* sgemmSizes,
                                   void* const* sgemmMatrices, float sgemmAlpha, float sgemmBeta,
                                   cudaStream_t stream) {
    int ${SIZE_NAMES.map((name, index) => `${name} = sgemmSizes[${index}]`).join(", ")};
    const int sgemmRows[] = {M, K, M}, sgemmCols[] = {K, N, N};
    int sgemmIntegers[${MAX_SLOT_COUNT}];
    for (int sgemmSlot = 0; sgemmSlot < ${MAX_SLOT_COUNT}; ++sgemmSlot) {
      const int sgemmCode = sgemmSlots[sgemmSlot];
      sgemmIntegers[sgemmSlot] = sgemmCode < 0 ? sgemmSizes[~sgemmCode] : sgemmCode;
    }
    switch (sgemmIndex) {
      ${candidates.map((each, index) => formatCase(each, index, fileName)).join("\n")}
    }
    return cudaGetLastError();
  }`;
}

/** A binding as the ints of `Binding` in native/guest/binding.h. */
export interface EncodedBinding {
  fields: number[];
  /** Whether a GPU needs native/guest/convert.cu for it. */
  needsConversion: boolean;
}

/** With `exchangesOperands`, three column-major matrices are passed as their row-major transposes. */
export function encodeBinding(
  index: number,
  candidate: Candidate,
  binding: Binding,
  exchangesOperands = false,
): EncodedBinding {
  const { matrices, integers, isColumnMajor, usesHostPointers, zeroesOutput } = binding;
  const formats = listElements(candidate, binding).flatMap((element, matrix) => [
    ELEMENTS.indexOf(element),
    Number(isColumnMajor[matrix] && !exchangesOperands),
  ]);
  const slots = [
    ...matrices.map((name) => MATRIX_NAMES.indexOf(name)),
    ...integers.map((each) =>
      typeof each === "number" ? each : ~SIZE_NAMES.indexOf(each as SizeName)
    ),
  ];
  return {
    fields: [
      ...[index, ...formats, ...[usesHostPointers, zeroesOutput, exchangesOperands].map(Number)],
      ...Array.from({ length: MAX_SLOT_COUNT }, (_, slot) => slots[slot] ?? 0),
    ],
    needsConversion: usesHostPointers || formats.some(Boolean),
  };
}

/** A statement over row-major floats on the device, which needs no probes. */
export function createPlainCandidate(statement: string, line?: number): Candidate {
  return {
    ...{ origin: "given", line, sizes: [], scalarElement: "float", fixedSizes: [] },
    ...{ takesSizes: true, isExact: true, format: () => statement },
    isInitialized: [false, false, false],
    matrices: MATRIX_NAMES.map((name) => ({ name, element: "float", isConst: name !== "C" })),
  };
}

export const PLAIN_BINDING: EncodedBinding = encodeBinding(0, createPlainCandidate(""), {
  matrices: [...MATRIX_NAMES],
  integers: [],
  isColumnMajor: [false, false, false],
  usesHostPointers: false,
  zeroesOutput: false,
});
