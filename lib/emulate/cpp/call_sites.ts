// Executes host code symbolically, to find each launch and each call that leads to one.
import { getField, getUnqualifiedName, listChildren, type Node } from "./parser.ts";
import {
  type Declaration,
  type FunctionDefinition,
  type Program,
  readDeclarator,
} from "./program.ts";
import {
  asVariable,
  createVariable,
  evaluate,
  type Expression,
  listDependencies,
  parseExpression,
  type Variable,
} from "./symbolic.ts";

export interface CallSite {
  callee: FunctionDefinition;
  caller: FunctionDefinition;
  line: number;
  templateArguments?: Expression[];
  /** What stands between `<<<` and `>>>`. */
  configuration?: Expression[];
  arguments: Expression[];
  /** The calls of the CUDA runtime, and the launches, that come before it. */
  history: RuntimeCall[];
}

export interface RuntimeCall {
  name: string;
  isLaunch: boolean;
  arguments: Expression[];
}

type Scope = Map<string, Variable>;

const MAX_CALL_DEPTH = 5;
const MAX_SITE_COUNT = 400;
const AXES = ["x", "y", "z"];
const CASTS = /^(?:static|reinterpret|const)_cast$/;
const BLOCK_TYPES = /^(?:compound|for|while|do|switch|case|try)_statement$|^for_range_loop$/;

/** Without parentheses, casts, `&` and `*`, which do not change which variable is meant. */
function unwrap(node: Node): Node {
  const isCast = CASTS.test(getUnqualifiedName(getField(node, "function")));
  const inner = node.type === "parenthesized_expression"
    ? listChildren(node)[0]
    : isCast
    ? listChildren(getField(node, "arguments"))[0]
    : node.type === "cast_expression"
    ? getField(node, "value")
    : node.type === "pointer_expression" && getField(node, "argument");
  return inner ? unwrap(inner) : node;
}

export class HostExecution {
  readonly sites: CallSite[] = [];
  /** The arguments of every allocation. */
  readonly allocations: Expression[] = [];
  readonly #program: Program;
  readonly #globals: Scope = new Map();
  readonly #launchers: Set<FunctionDefinition>;
  #scope: Scope = new Map();
  #stack: FunctionDefinition[] = [];
  #history: RuntimeCall[] = [];

  constructor(program: Program) {
    this.#program = program;
    this.#launchers = new Set(
      program.functions.filter(({ space, references }) =>
        space === "host" && program.listReachableKernels(references).length > 0
      ),
    );
    const launchers = [...this.#launchers];
    const isEntered = (each: FunctionDefinition) =>
      this.sites.some(({ callee }) => callee === each);
    // A callee is defined before its callers, as a rule, so the outermost functions come first.
    launchers.reverse().sort((x, y) => Number(y.name === "main") - Number(x.name === "main"));
    for (const launcher of launchers) {
      const types = program.findInstantiation(launcher.name)?.map((each) => [each]) ?? [];
      if (!isEntered(launcher)) this.#history = [], this.#enter(launcher, [], types);
    }
  }

  /** The macro or variable of that name at file scope. */
  findGlobal(name: string): Variable | undefined {
    if (this.#globals.has(name)) return this.#globals.get(name);
    const declaration = this.#program.find(name)
      .find(({ kind, node }) => kind === "variable" || node.type === "preproc_def");
    if (!declaration) return undefined;
    this.#globals.set(name, createVariable(name));
    const outer = this.#scope;
    this.#scope = new Map();
    const variable = this.#defineGlobal(name, declaration);
    this.#scope = outer;
    this.#globals.set(name, variable);
    return variable;
  }

  #defineGlobal(name: string, declaration: Declaration): Variable {
    const { node, kind } = declaration;
    if (kind === "macro") {
      const initializer = getField(node, "value")!;
      const value = this.readText(initializer.text);
      return { ...createVariable(name, "", value), constant: declaration, initializer };
    }
    this.#declare(node);
    const variable = this.#scope.get(name) ?? createVariable(name);
    return readDeclarator(node).isConst ? { ...variable, constant: declaration } : variable;
  }

  /** An expression in text, with the variables of the current scope. */
  readText(text: string): Expression {
    const node = parseExpression(text, this.#program.parse);
    return node ? this.#read(node) : [text];
  }

  #lookUp(name: string): Variable | undefined {
    // PyTorch's dispatch macros define this type.
    if (name === "scalar_t") return createVariable(name, "typename", ["float"]);
    return this.#scope.get(name) ?? this.findGlobal(name);
  }

  /** The variable, field or query such as `a.size(0)` that a node names. */
  #readVariable(node: Node): Variable | undefined {
    if (node.type === "identifier" || node.type === "type_identifier") {
      const variable = this.#lookUp(node.text);
      const isDataMember = !variable && this.#stack.at(-1)?.isMember &&
        node.type === "identifier" &&
        !this.#program.find(node.text).length && node.parent?.type !== "call_expression";
      if (isDataMember) this.#scope.set(node.text, createVariable(node.text));
      return variable ?? this.#scope.get(node.text);
    }
    const isQuery = node.type === "call_expression" &&
      getField(node, "function")!.type === "field_expression";
    if (!isQuery && !/^(?:field|subscript)_expression$/.test(node.type)) return undefined;
    const ownerNode = getField(isQuery ? getField(node, "function") : node, "argument")!;
    const owner = this.#readVariable(unwrap(ownerNode));
    const key = node.text.slice(ownerNode.text.length).replace(/^\s*(?:\.|->)|\s/g, "");
    return owner?.fields.getOrInsertComputed(key, () => createVariable(`${owner.name}.${key}`));
  }

  #read(node: Node): Expression {
    const variable = this.#readVariable(node);
    if (variable) return [variable];
    if (node.type === "comment") return [];
    if (node.type === "sizeof_expression" && getField(node, "value")) {
      return [`sizeof(${this.#renderTypeOf(unwrap(getField(node, "value")!))})`];
    }
    if (node.childCount === 0 || node.type === "qualified_identifier") return [node.text];
    if (node.childCount === 1) return this.#read(node.child(0)!);
    let end = node.startIndex;
    return node.children.flatMap((child) => {
      const gap = child.startIndex > end ? [" "] : [];
      end = child.endIndex;
      return [...gap, ...this.#read(child)];
    });
  }

  /** The grammar cannot tell `sizeof(T)` from `sizeof(x)`. */
  #renderTypeOf(node: Node): string {
    const variable = this.#readVariable(node);
    if (variable?.type !== "typename") return variable?.type || node.text;
    let type: Variable | undefined = variable;
    while (asVariable(type.value)) type = asVariable(type.value)!;
    return type.value?.filter((part) => typeof part === "string").join("") ?? "float";
  }

  #readArguments(list: Node | undefined): Expression[] {
    return listChildren(list).map((node) => {
      const variable = this.#readVariable(unwrap(node));
      return variable ? [variable] : this.#read(node);
    });
  }

  #createDim3(name: string, extents: Expression[]): Variable {
    const variable = createVariable(name, "dim3");
    for (const [index, axis] of AXES.entries()) {
      variable.fields.set(
        axis,
        createVariable(`${name}.${axis}`, "unsigned", extents[index] ?? ["1"]),
      );
    }
    return variable;
  }

  /** The value that `name` gets from an initializer or the right side of an assignment. */
  #createValue(name: string, type: string, node: Node | undefined): Variable {
    const isDim3Call = getField(node, "function")?.text === "dim3";
    const list = isDim3Call ? getField(node, "arguments") : node;
    const isList = list?.type === "argument_list" || list?.type === "initializer_list";
    const parts = isList ? listChildren(list) : node ? [node] : [];
    const values = parts.map((part) =>
      part.type === "assignment_expression" ? [this.#assign(part)] : this.#read(part)
    );
    const source = asVariable(values[0]);
    if (values.length === 1 && source?.type === "dim3") return source;
    if (type === "dim3" || isDim3Call) return this.#createDim3(name, values);
    const isRuntimeCall = node?.type === "call_expression" && !source &&
      /^(?:ato[il]+|sto[iul]+|strto[ul]+|[mc]alloc|rand)$/
        .test(getUnqualifiedName(getField(node, "function")));
    const value = values.length === 1 && !isRuntimeCall ? values[0] : undefined;
    return { ...createVariable(name, type, value), initializer: parts[0] };
  }

  #declare(declaration: Node): void {
    for (const node of declaration.childrenForFieldName("declarator")) {
      const { name, baseType, indirectionCount } = readDeclarator(declaration, node);
      // `dim3 block(TILE, TILE)` is parsed as the declaration of a function.
      const list = node.type === "function_declarator" && getField(node, "parameters")!.text;
      const value = list
        ? getField(parseExpression(`_${list}`, this.#program.parse), "arguments")
        : getField(node, "value");
      if (value && !list) this.#execute(value);
      this.#scope.set(
        name,
        this.#createValue(name, indirectionCount ? `${baseType}*` : baseType, value),
      );
    }
  }

  #assign(assignment: Node): Variable {
    const [left, right] = ["left", "right"].map((side) => getField(assignment, side)!);
    const previous = this.#readVariable(left) ?? createVariable(left.text);
    const operator = getField(assignment, "operator")!.text.slice(0, -1);
    const variable = operator
      ? createVariable(previous.name, previous.type, [
        ...[previous, ` ${operator} `],
        createVariable("", "", this.#read(right)),
      ])
      : this.#createValue(previous.name, previous.type, right);
    const ownerNode = left.type === "field_expression" ? getField(left, "argument") : undefined;
    const owner = ownerNode?.type === "identifier" && this.#lookUp(ownerNode.text);
    if (left.type === "identifier") this.#scope.set(left.text, variable);
    if (owner) {
      const fields = new Map(owner.fields).set(getField(left, "field")!.text, variable);
      this.#scope.set(ownerNode.text, { ...owner, fields });
    }
    return variable;
  }

  /** Runs `node` in a nested scope. After a branch that may not run, known values stay as they were. */
  #executeNested(node: Node, isCertain: boolean, run: () => void): void {
    const outer = new Map(this.#scope);
    run();
    const declared = listChildren(node).filter(({ type }) => type === "declaration")
      .flatMap((each) =>
        each.childrenForFieldName("declarator").map((one) => readDeclarator(each, one).name)
      );
    for (const [name, variable] of this.#scope) {
      const previous = outer.get(name) ?? this.findGlobal(name);
      const isUnset = !previous?.value && !previous?.fields.size;
      if (previous && !declared.includes(name) && (isCertain || isUnset)) outer.set(name, variable);
    }
    this.#scope = outer;
  }

  #execute(node: Node): void {
    const executeChildren = () => listChildren(node).forEach((child) => this.#execute(child));
    if (node.type === "declaration") return this.#declare(node);
    if (node.type === "alias_declaration" || node.type === "type_definition") {
      const name = getField(node, "name") ?? getField(node, "declarator");
      const value = this.#read(getField(node, "type")!);
      this.#scope.set(name!.text, createVariable(name!.text, "typename", value));
    } else if (node.type === "enumerator") {
      const name = getUnqualifiedName(node);
      this.#scope.set(name, this.#createValue(name, "int", getField(node, "value")));
    } else if (node.type === "if_statement") {
      const condition = getField(getField(node, "condition"), "value");
      if (condition) this.#execute(condition);
      const value = condition && evaluate(this.#read(condition), this.#program.parse);
      const branches = ["consequence", "alternative"].map((name) => getField(node, name));
      // The branch that the author's values do not take still has launches to find.
      for (const branch of value === 0 ? branches.reverse() : branches) {
        const isCertain = value !== undefined && branch === branches[0];
        if (branch) this.#executeNested(branch, isCertain, () => this.#execute(branch));
      }
    } else if (BLOCK_TYPES.test(node.type) || node.type === "lambda_expression") {
      this.#executeNested(node, node.type === "compound_statement", () => {
        const parameters = node.type === "for_range_loop"
          ? [node]
          : listChildren(getField(getField(node, "declarator"), "parameters"));
        for (const { name } of parameters.map((each) => readDeclarator(each))) {
          this.#scope.set(name, createVariable(name));
        }
        executeChildren();
      });
    } else if (node.type === "assignment_expression") {
      this.#execute(getField(node, "right")!);
      this.#assign(node);
    } else {
      executeChildren();
      if (node.type === "call_expression") this.#call(node);
    }
  }

  /** The callee's name and template arguments, also through a variable that holds a kernel. */
  #readCallee(node: Node): Pick<CallSite, "templateArguments"> & { name: string } {
    let variable = this.#readVariable(unwrap(node));
    while (asVariable(variable?.value)) variable = asVariable(variable!.value);
    if (variable?.value) {
      const [name, ...rest] = variable.value.filter((part) => part !== "&" && part !== " ");
      const templateArguments = rest.length > 2 ? [rest.slice(1, -1)] : undefined;
      return { name: typeof name === "string" ? name.split("::").at(-1)! : "", templateArguments };
    }
    const list = node.descendantsOfType("template_argument_list").at(0);
    return {
      name: getUnqualifiedName(getField(node, "field") ?? node),
      templateArguments: list && listChildren(list).map((each) => this.#read(each)),
    };
  }

  #call(node: Node): void {
    const { name, templateArguments } = this.#readCallee(getField(node, "function")!);
    const configuration = node.children.find(({ type }) => type === "kernel_call_syntax");
    const values = this.#readArguments(getField(node, "arguments"));
    if (/alloc|^(?:empty|zeros)$/i.test(name)) this.allocations.push(...values.slice(-1));
    const callee = this.#program.findFunctions(name, values.length)
      .find((each) => configuration ? each.space === "global" : this.#launchers.has(each));
    if (callee && this.sites.length < MAX_SITE_COUNT) {
      this.sites.push({
        ...{ callee, caller: this.#stack.at(-1)!, templateArguments, arguments: values },
        line: this.#program.locate(node).line,
        configuration: configuration && listChildren(configuration).map((each) => this.#read(each)),
        history: [...this.#history],
      });
      if (configuration) this.#markBlockParameters(callee, values, this.sites.length - 1);
      else this.#enter(callee, values, templateArguments ?? []);
    }
    if (configuration || name.startsWith("cuda")) {
      this.#history.push({ name, isLaunch: Boolean(configuration), arguments: values });
    }
  }

  /** Marks the parameters whose `values` reach the block of a launch from `firstIndex` on. */
  #markBlockParameters(callee: FunctionDefinition, values: Expression[], firstIndex: number): void {
    const blocks = this.sites.slice(firstIndex).flatMap((site) => site.configuration?.[1] ?? []);
    const variables = listDependencies(blocks);
    for (const [index, parameter] of callee.parameters.entries()) {
      parameter.isInBlockSize ||= variables.has(asVariable(values[index])!);
    }
  }

  #enter(callee: FunctionDefinition, values: Expression[], templateValues: Expression[]): void {
    if (this.#stack.includes(callee) || this.#stack.length >= MAX_CALL_DEPTH) return;
    const outer = this.#scope;
    // The callee sees what its callers have assigned to global variables.
    this.#scope = new Map([...outer].filter(([name]) => {
      const global = this.findGlobal(name);
      return global && !global.constant;
    }));
    this.#stack.push(callee);
    const bind = (parameters: FunctionDefinition["parameters"], given: Expression[]) => {
      for (const [index, { name, baseType, defaultValue }] of parameters.entries()) {
        const value = given[index] ?? (defaultValue && this.#read(defaultValue)) ??
          (baseType === "typename" ? ["float"] : undefined);
        this.#scope.set(name, asVariable(value) ?? createVariable(name, baseType, value));
      }
    };
    bind(callee.templateParameters, templateValues);
    bind(callee.parameters, values);
    const bound = callee.parameters.map(({ name }) => [this.#scope.get(name)!]);
    const firstIndex = this.sites.length;
    this.#execute(callee.body);
    this.#markBlockParameters(callee, bound, firstIndex);
    this.#stack.pop();
    this.#scope = outer;
  }
}
