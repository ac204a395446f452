// The top-level declarations of a translation unit, and which of them refer to which.
import {
  findDeclaredName,
  getField,
  getUnqualifiedName,
  hasQualifier,
  listChildren,
  type Node,
  type Parse,
} from "./parser.ts";
import type { Location, Preprocessed } from "./preprocess.ts";
import type { UserFile } from "./source_tree.ts";

export interface Declaration {
  kind: "function" | "prototype" | "instantiation" | "variable" | "type" | "macro" | "other";
  /** The unqualified names that it declares. */
  names: string[];
  /** Its namespaces, such as "a::b::". */
  scope: string;
  node: Node;
  file: UserFile;
  line: number;
  lastLine: number;
  /** The names that it mentions, other than its own parameters and locals. */
  references: Set<string>;
}

/** A parameter, a field or a variable. */
export interface Declarator {
  name: string;
  /** Such as "float", without qualifiers, pointers or extents. */
  baseType: string;
  /** The count of `*` and `[]`. */
  indirectionCount: number;
  isConst: boolean;
  /** The whole type, such as "const float (*)[64]". */
  type: string;
  defaultValue?: Node;
  /** For a parameter: its value sets the size of a block. */
  isInBlockSize?: boolean;
}

export interface FunctionDefinition extends Declaration {
  name: string;
  qualifiedName: string;
  space: "host" | "device" | "global";
  /** A member of a class, which no call of ours can name. */
  isMember: boolean;
  parameters: Declarator[];
  /** A type parameter has the `baseType` "typename". */
  templateParameters: Declarator[];
  body: Node;
}

const NAME_TYPES = ["identifier", "type_identifier", "namespace_identifier"];
const RECORD_TYPES = ["struct_specifier", "class_specifier", "union_specifier", "enum_specifier"];
const INDIRECTION_TYPES = /(?:pointer|array)_declarator$/;

export function listNames(node: Node): Set<string> {
  return new Set(node.descendantsOfType(NAME_TYPES).map(({ text }) => text));
}

/** `declarator` is one of those of `declaration`, by default the first. */
export function readDeclarator(
  declaration: Node,
  declarator: Node | undefined = getField(declaration, "declarator"),
): Declarator {
  const nameNode = findDeclaredName(declarator);
  let indirectionCount = 0;
  for (let node = nameNode ?? declarator; node && node.id !== declaration.id; node = node.parent!) {
    if (INDIRECTION_TYPES.test(node.type)) indirectionCount++;
  }
  const typeNode = getField(declaration, "type");
  const baseType =
    (getField(typeNode, "name") && typeNode!.type.endsWith("_specifier")
      ? getField(typeNode, "name")
      : typeNode)?.text ?? "";
  const isConst = hasQualifier(declaration, "const") || hasQualifier(declaration, "constexpr");
  const [start, end] = [nameNode?.startIndex, nameNode?.endIndex]
    .map((index = 0) => Math.max(0, index - (declarator?.startIndex ?? 0)));
  const text = declarator?.text ?? "";
  return {
    name: nameNode?.text ?? "",
    baseType,
    indirectionCount,
    isConst,
    type: `${isConst ? "const " : ""}${baseType} ${text.slice(0, start)}${text.slice(end)}`,
    defaultValue: getField(declaration, "default_value"),
  };
}

function readTemplateParameter(node: Node): Declarator {
  if (!node.type.includes("type_parameter")) return readDeclarator(node);
  return {
    ...{ baseType: "typename", type: "typename", indirectionCount: 0, isConst: false },
    name: listChildren(node).at(0)?.text ?? "",
    defaultValue: getField(node, "default_type"),
  };
}

function findFunctionDeclarator(node: Node): Node | undefined {
  let declarator = getField(node, "declarator");
  while (declarator && /^(?:pointer|reference)_declarator$/.test(declarator.type)) {
    declarator = listChildren(declarator).at(-1);
  }
  return declarator?.type === "function_declarator" ? declarator : undefined;
}

const listDeclaredNames = (node: Node) =>
  node.childrenForFieldName("declarator").map((each) => getUnqualifiedName(findDeclaredName(each)));

function classify(node: Node): Pick<Declaration, "kind" | "names"> {
  const record = [node, getField(node, "type")].find((each) => RECORD_TYPES.includes(each?.type!));
  const recordNames = !getField(record, "body") ? [] : [
    getUnqualifiedName(getField(record, "name")),
    ...record!.descendantsOfType("enumerator").map(getUnqualifiedName),
  ].filter(Boolean);
  const names = [...listDeclaredNames(node), ...recordNames];
  if (node.type === "function_definition") return { kind: "function", names };
  if (node.type === "template_instantiation") return { kind: "instantiation", names };
  if (node.type === "alias_declaration") return { kind: "type", names: [getUnqualifiedName(node)] };
  if (node.type === "type_definition" || recordNames.length) return { kind: "type", names };
  if (node.type !== "declaration") return { kind: "other", names: [] };
  return { kind: findFunctionDeclarator(node) ? "prototype" : "variable", names };
}

function listReferences(node: Node): Set<string> {
  const locals = node.descendantsOfType(["parameter_declaration", "init_declarator"])
    .filter((each) => each.parent?.id !== node.id).flatMap(listDeclaredNames);
  return listNames(node).difference(new Set(locals));
}

export class Program {
  readonly declarations: Declaration[] = [];
  readonly functions: FunctionDefinition[] = [];
  readonly parse: Parse;
  readonly #locations: Location[];
  readonly #declarationsByName = new Map<string, Declaration[]>();

  constructor({ root, locations, macros }: Preprocessed, parse: Parse) {
    [this.parse, this.#locations] = [parse, locations];
    for (const { node, file, line } of macros) {
      const references = listNames(parse(`auto _ = (${getField(node, "value")!.text}\n);`))
        .difference(listNames(getField(node, "parameters") ?? getField(node, "name")!));
      const names = [getUnqualifiedName(node)];
      this.#add({ kind: "macro", names, scope: "", node, file, line, lastLine: line, references });
    }
    this.#visit(root, "");
  }

  #add(declaration: Declaration): void {
    this.declarations.push(declaration);
    for (const name of declaration.names) {
      this.#declarationsByName.getOrInsert(name, []).push(declaration);
    }
  }

  /** `outer` includes the `template <…>` or `extern "C"` that precedes `node`. */
  #visit(node: Node, scope: string, outer = node): void {
    const body = getField(node, "body");
    if (node.type === "namespace_definition") {
      const name = getField(node, "name")?.text;
      return this.#visit(body!, name ? `${scope}${name}::` : scope);
    }
    if (node.type === "linkage_specification") return this.#visit(body!, scope, outer);
    if (node.type === "template_declaration") {
      return this.#visit(listChildren(node).at(-1)!, scope, outer);
    }
    if (["translation_unit", "declaration_list", "ERROR"].includes(node.type)) {
      return listChildren(node).forEach((child) => this.#visit(child, scope));
    }
    if (node.type.startsWith("preproc_") || node.text === ";") return;
    const { file, line } = this.locate(outer);
    const end = this.#locations[outer.endPosition.row];
    const declaration = {
      ...classify(node),
      ...{ scope, node, file, line, references: listReferences(outer) },
      lastLine: end?.file === file ? end.line : line,
    };
    if (declaration.kind !== "function") {
      this.#add(declaration);
      for (const method of node.descendantsOfType("function_definition")) {
        this.#addFunction({ ...declaration, node: method, references: listReferences(method) });
      }
    } else this.#add(this.#addFunction(declaration) ?? declaration);
  }

  #addFunction(declaration: Declaration): FunctionDefinition | undefined {
    const { node, scope, kind } = declaration;
    const [declarator, body] = [findFunctionDeclarator(node), getField(node, "body")];
    if (!declarator || !body) return undefined;
    const nameNode = getField(declarator, "declarator");
    const name = getUnqualifiedName(nameNode);
    const owner = getUnqualifiedName(getField(nameNode, "scope"));
    const isOfClass = this.find(owner).some((each) => each.kind === "type");
    const template = node.parent?.type === "template_declaration" ? node.parent : undefined;
    const isDevice = hasQualifier(node, "__device__") && !hasQualifier(node, "__host__");
    const definition: FunctionDefinition = {
      ...declaration,
      // A constructor or a method is needed whenever its class is.
      names: isOfClass ? [owner] : [name],
      name,
      qualifiedName: `${scope}${owner && `${owner}::`}${name}`,
      space: hasQualifier(node, "__global__") ? "global" : isDevice ? "device" : "host",
      isMember: isOfClass || kind !== "function",
      parameters: listChildren(getField(declarator, "parameters"))
        .map((each) => readDeclarator(each)).filter(({ type }) => type.trim() !== "void"),
      templateParameters: listChildren(getField(template, "parameters")).map(readTemplateParameter),
      body,
    };
    this.functions.push(definition);
    return definition;
  }

  locate(node: Node): Location {
    return this.#locations[node.startPosition.row];
  }

  find(name: string): Declaration[] {
    return this.#declarationsByName.get(name) ?? [];
  }

  /** The definitions of that name. With `argumentCount`, only those that accept so many. */
  findFunctions(name: string, argumentCount?: number): FunctionDefinition[] {
    return this.functions.filter((each) =>
      each.name === name && (argumentCount === undefined || argumentCount <= each.parameters.length)
    ).sort((x, y) => x.parameters.length - y.parameters.length);
  }

  /** The template arguments of an explicit instantiation: that for float, or else the first. */
  findInstantiation(name: string): string[] | undefined {
    const lists = this.find(name).filter(({ kind }) => kind === "instantiation")
      .flatMap(({ node }) => node.descendantsOfType("template_argument_list").slice(0, 1))
      .map((list) => listChildren(list).map(({ text }) => text));
    return lists.find((list) => list.includes("float")) ?? lists.at(0);
  }

  /** The initializer of a macro or of a variable at file scope. */
  findValueText(name: string): string | undefined {
    const [{ kind, node } = { kind: "other", node: undefined }] = this.find(name);
    const definition = kind === "macro"
      ? node
      : node?.descendantsOfType("init_declarator").find((each) =>
        findDeclaredName(each)?.text === name
      );
    return getField(definition, "value")?.text.split("//")[0].trim();
  }

  /** Whether some function or variable is declared here and left to another unit to define. */
  hasUndefinedSymbols(): boolean {
    return this.declarations.some(({ kind, names, node }) =>
      kind === "prototype"
        ? !this.findFunctions(names[0]).length
        : kind === "variable" && hasQualifier(node, "extern") && !hasQualifier(node, "__shared__")
    );
  }

  /** The declarations of `names`, and all that those refer to in turn. */
  listReachable(names: Iterable<string>): Set<Declaration> {
    const reachable = new Set([...names].flatMap((name) => this.find(name)));
    for (const { references, kind } of reachable) {
      if (kind === "prototype" || kind === "instantiation") continue;
      for (const name of references) this.find(name).forEach(reachable.add, reachable);
    }
    return reachable;
  }

  /** The `__global__` functions that code which mentions `names` can launch. */
  listReachableKernels(names: Iterable<string>): FunctionDefinition[] {
    const reachable = this.listReachable(names);
    return this.functions.filter((each) => each.space === "global" && reachable.has(each));
  }

  /** Follows `typedef` and `using` to the type that they stand for. */
  resolveType(declarator: Declarator, depth = 0): Declarator {
    const alias = this.find(declarator.baseType).map(({ node }) => node)
      .find(({ type }) => type === "type_definition" || type === "alias_declaration");
    if (!alias || depth > 8 || getField(getField(alias, "type"), "body")) return declarator;
    const target = readDeclarator(
      alias.type === "type_definition" ? alias : getField(alias, "type")!,
    );
    return this.resolveType({
      ...declarator,
      baseType: target.baseType,
      indirectionCount: declarator.indirectionCount + target.indirectionCount,
    }, depth + 1);
  }

  /** The data members of a struct, in order. */
  listFields(typeName: string): Declarator[] {
    const record = this.find(typeName).flatMap(({ node }) => [node, getField(node, "type")])
      .find((node) => getField(node, "body")?.type === "field_declaration_list");
    return listChildren(getField(record, "body"))
      .filter((field) => field.type === "field_declaration" && !findFunctionDeclarator(field))
      .flatMap((field) =>
        field.childrenForFieldName("declarator").map((each) => readDeclarator(field, each))
      );
  }
}
