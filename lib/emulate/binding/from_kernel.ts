// Guessed launches of a kernel that its author launches nowhere.
import type { HostExecution } from "../cpp/call_sites.ts";
import { getField, hasQualifier } from "../cpp/parser.ts";
import type { Declarator, FunctionDefinition, Program } from "../cpp/program.ts";
import { evaluate } from "../cpp/symbolic.ts";
import { bindParameters, instantiate } from "./arguments.ts";
import type { Candidate, SlotText } from "./candidate.ts";
import { listSizeConstants, toFixedSizes } from "./fixed_sizes.ts";
import { splitWords } from "./names.ts";
import { hasSizes } from "./signature.ts";

type Block = [x: number, y: number];

/** After the sizes come these slots, then the block's x and y. */
export type GridSlots<Size> = [xSize: Size, xTile: number, ySize: Size, yTile: number];

const MAX_THREAD_COUNT = 1024;
const DYNAMIC_SHARED_BYTES = 48 * 1024;
const FLAT_BLOCKS = [256, 128, 1024, 64, 512, 32].map((x): Block => [x, 1]);
const PLANAR_BLOCKS: Block[] = [
  ...[[16, 16], [32, 32], [8, 8], [32, 8], [8, 32], [16, 8], [8, 16], [32, 4], [32, 16], [16, 32]],
  ...[[64, 4], [128, 4], [4, 4]],
] as Block[];
/** Common tile shapes, for template parameters that nothing instantiates. */
const TILINGS = [
  { square: 32, block: 128, depth: 8, thread: 8, warp: 64, threadCount: 256 },
  { square: 16, block: 64, depth: 8, thread: 4, warp: 32, threadCount: 256 },
];

function guessTemplateArgument(parameter: Declarator, tiling: typeof TILINGS[number]): string {
  const { name, baseType, defaultValue } = parameter;
  if (defaultValue) return defaultValue.text;
  if (baseType === "typename") return "float";
  if (baseType === "bool") return "false";
  const [first, last] = [splitWords(name)[0], name.at(-1)!.toLowerCase()];
  if (/threads/i.test(name)) return String(tiling.threadCount);
  if (/^t[mn]$|^thread/.test(first)) return String(tiling.thread);
  if (/^w[mn]$|^warp/.test(first)) return String(tiling.warp);
  if (last === "k" && !/block$/i.test(name)) return String(tiling.depth);
  return String("mn".includes(last) && !/dim$/i.test(name) ? tiling.block : tiling.square);
}

function formatCeilDivision(size: string, tile: string): string {
  if (tile === "1") return size;
  return `(${size} + ${/^\d+$/.test(tile) ? Number(tile) - 1 : `${tile} - 1`}) / ${tile}`;
}

/** Those that the kernel's own constants suggest come first. */
function listBlocks(values: number[], isPlanar: boolean): Block[] {
  const sides = values.filter((value) => value > 3);
  const blocks: Block[] = isPlanar
    ? [...sides.map((side): Block => [side, side]), ...PLANAR_BLOCKS]
    : [
      ...sides.map((side): Block => [side > 32 ? side : side * side, 1])
        .filter(([count]) => count % 32 === 0),
      ...FLAT_BLOCKS,
    ];
  const legal = blocks.filter(([x, y]) => x * y <= MAX_THREAD_COUNT);
  return [...new Map(legal.map((block) => [block.join(), block])).values()];
}

export function guessLaunches(
  program: Program,
  execution: HostExecution,
  kernel: FunctionDefinition,
): Candidate[] {
  const code = [...program.listReachable([kernel.name])];
  const mentions = (text: string) =>
    code.some(({ node }) =>
      node.descendantsOfType("field_expression").some((each) => each.text === text)
    );
  const hasDynamicShared = code.flatMap(({ node }) => node.descendantsOfType("declaration"))
    .some((each) => hasQualifier(each, "extern"));
  const constants = [
    ...kernel.node.descendantsOfType("launch_bounds").map((node) => node.firstNamedChild),
    ...kernel.body.descendantsOfType("init_declarator").map((node) => getField(node, "value")),
  ].map((node) => node?.text ?? "").concat(code.flatMap(({ names }) => names));

  const instantiation = program.findInstantiation(kernel.name);
  const lists = kernel.templateParameters.length && !instantiation
    ? TILINGS.map((tiling) =>
      kernel.templateParameters.map((each) => guessTemplateArgument(each, tiling))
    )
    : [instantiation];
  const distinctLists = new Map(lists.map((list) => [list?.join(), list])).values();
  return [...distinctLists].map((templateArguments): Candidate => {
    const instance = instantiate(program, kernel, templateArguments);
    const sizeCount = instance.parameters.filter(({ kind }) => kind === "size").length;
    const bound = bindParameters(instance, (index, { integers }) => {
      const isTileSize = /tile|block/i.test(instance.parameters[index].name);
      return isTileSize ? integers[sizeCount + 4] : undefined;
    });
    const values = [...templateArguments ?? [], ...constants]
      .flatMap((text) => evaluate(execution.readText(text), program.parse) ?? []);
    const gridRank = mentions("blockIdx.y") ? 2 : 1;
    const takesSizes = hasSizes(instance.parameters);
    return {
      ...bound,
      ...{ origin: "guess", isExact: false },
      fixedSizes: toFixedSizes(
        program,
        listSizeConstants(program, execution, kernel.name, takesSizes),
      ),
      geometry: { gridRank, blocks: listBlocks(values, mentions("threadIdx.y")) },
      format: (slots: SlotText) => {
        const [xSize, xTile, ySize, yTile, x, y] = slots.integers.slice(sizeCount);
        const counts = [formatCeilDivision(xSize, xTile), formatCeilDivision(ySize, yTile)];
        const configuration = [
          gridRank === 2 ? `dim3(${counts.join(", ")})` : `(${counts.join(") * (")})`,
          y === "1" ? x : `dim3(${x}, ${y})`,
          ...hasDynamicShared ? [DYNAMIC_SHARED_BYTES] : [],
        ];
        return `${instance.name}<<<${configuration.join(", ")}>>>${bound.format(slots)}`;
      },
    };
  });
}
