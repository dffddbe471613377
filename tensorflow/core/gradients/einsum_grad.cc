// The gradient of Einsum is another Einsum, in which an input and the output change places.

#include <string>

#include "tensorflow/core/framework/einsum_equation.h"
#include "tensorflow/core/gradients/helpers.h"

namespace tf {
namespace {

bool Has(const std::string& labels, char label) { return labels.find(label) != std::string::npos; }

// Those of `labels` that are among `allowed`, each once. The ellipsis is left out.
std::string Distinct(const std::string& labels, const std::string& allowed) {
  std::string kept;
  for (const char label : labels) {
    if (label != '.' && Has(allowed, label) && !Has(kept, label)) kept += label;
  }
  return kept;
}

Expr Einsum(const std::vector<Expr>& operands, const std::vector<std::string>& inputs,
            const std::string& output) {
  if (inputs.size() == 1 && inputs[0] == output &&
      Distinct(output, output).size() + Has(output, '.') == output.size())
    return operands[0];
  return EmitAll("Einsum", operands, {{"equation", EinsumText(inputs, output)}})[0];
}

void EinsumGrad(GradientContext& c) {
  const EinsumEquation equation(c.attr("equation").AsString(), c.num_inputs());
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (!c.needs(i)) continue;
    std::vector<Expr> operands = {c.grad()};
    std::vector<std::string> subscripts = {equation.output};
    if (c.num_inputs() == 2) {
      operands.push_back(c.input(1 - i));
      subscripts.push_back(equation.inputs[1 - i]);
    }
    // With the ellipsis in front, its broadcasting is of the ordinary kind.
    const std::string& own = equation.inputs[i];
    const std::string dots = Has(equation.output, '.') ? "." : "", all = Distinct(own, own);
    const std::string seen = Distinct(own, subscripts.front() + subscripts.back());
    const std::string plain = (Has(own, '.') ? "." : "") + all;
    Expr grad = Einsum(operands, subscripts, dots + seen);
    if (!dots.empty() || seen != all) {
      const Expr like = Einsum({c.input(i)}, {own}, plain);
      if (seen != all)
        grad = Einsum({grad, Emit("OnesLike", {like})}, {dots + seen, plain}, dots + all);
      grad = Unbroadcast(grad, like);
    }
    c.Set(i, Einsum({grad}, {plain}, own));
  }
}

TF_REGISTER_GRADIENT(Einsum, EinsumGrad);

}  // namespace
}  // namespace tf
