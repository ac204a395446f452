/** A lint rule for cells: the kernel ignores a rejected promise, so every display is awaited. */

const DISPLAYS = new Set([
  ...["lesson", "course", "dropin", "openLesson", "openCourse", "say", "table", "picture", "plot"],
  ...["tryKernel", "explainKernel", "showStarter", "tune", "runProgram", "puzzle", "showSource"],
]);

function rootName(node: Deno.lint.Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "CallExpression") return rootName(node.callee);
  if (node.type === "TaggedTemplateExpression") return rootName(node.tag);
  if (node.type === "MemberExpression") return rootName(node.object);
}

const plugin: Deno.lint.Plugin = {
  name: "notebook",
  rules: {
    "awaited": {
      create: (context) => ({
        ExpressionStatement(node) {
          const name = rootName(node.expression);
          const isCall = /^(Call|TaggedTemplate)Expression$/.test(node.expression.type);
          if (isCall && name && DISPLAYS.has(name)) {
            context.report({ node, message: `this call of ${name} needs an await` });
          }
        },
      }),
    },
  },
};

export default plugin;
