//! Sequences and strings in code, as `Vec`s and slices.

use super::Written;
use super::code::after;
use super::function::Writer;
use super::text::fill;
use super::types::Shape;
use crate::ir::{Expr, ExprKind, Place, Prim, Type};

impl Writer<'_, '_> {
    /// A negative one becomes too large, and so is out of bounds still.
    pub fn index(&mut self, index: &Expr) -> Written<String> {
        Ok(fill("$0 as usize", &[&self.owned(index, &index.ty)?]))
    }

    fn slice(&mut self, sequence: &Expr) -> Written<String> {
        let (text, is_slice) = self.in_place(sequence)?;
        Ok(if is_slice { text } else { fill(self.dialect.code.borrow, &[&text]) })
    }

    /// The slice that `expr` takes of a sequence, if that is what it does.
    pub fn window(&mut self, expr: &Expr) -> Written<Option<String>> {
        let ExprKind::Prim(Prim::Slice | Prim::Window, operands) = &expr.kind else { return Ok(None) };
        Ok(Some(fill(
            "&$0[$1..$2]",
            &[&self.slice(&operands[0])?, &self.index(&operands[1])?, &self.index(&operands[2])?],
        )))
    }

    pub fn listed(&mut self, elements: Vec<String>, element: &Type) -> Written<String> {
        let empty = format!("Vec::<{}>::new()", self.whole.type_name(element, "i128")?);
        if elements.is_empty() {
            return Ok(empty);
        }
        let name = self.scope.fresh("listed");
        let pushes = elements.iter().map(|element| format!("{name}.push({element});\n"));
        Ok(after(format!("let mut {name} = {empty};\n{}", String::from_iter(pushes)), name))
    }

    pub fn collection(&mut self, expr: &Expr, prim: Prim, operands: &[Expr]) -> Written<String> {
        if let Some(slice) = self.window(expr)? {
            return self.copy(&slice, &expr.ty, true);
        }
        if let (Prim::Sequence, Some(element)) = (prim, expr.ty.element()) {
            let elements: Written<Vec<String>> = operands.iter().map(|each| self.owned(each, element)).collect();
            return self.listed(elements?, element);
        }
        let Some(element) = operands.first().and_then(|first| first.ty.element()) else { return Err("a map".into()) };
        self.shape(&operands[0].ty)?;
        Ok(match prim {
            Prim::Len => {
                fill("$0.len() as #1", &[&self.in_place(&operands[0])?.0, &self.whole.type_name(&expr.ty, "i128")?])
            }
            Prim::Index | Prim::Element => {
                fill("$0[#1]", &[&self.in_place(&operands[0])?.0, &self.index(&operands[1])?])
            }
            Prim::Last => {
                let (mut first, slice) = (String::new(), self.slice(&operands[0])?);
                let all = self.held(slice, &mut first);
                after(first, format!("{all}[{all}.len() - 1]"))
            }
            Prim::Contains if !self.dialect.is_deductive => {
                fill("$0.contains(&$1)", &[&self.in_place(&operands[0])?.0, &self.owned(&operands[1], element)?])
            }
            Prim::Contains => return Err("`contains` in code".into()),
            _ => {
                let name = self.scope.fresh("changed");
                let mut first = format!("let mut {name} = {};\n", self.owned(&operands[0], &expr.ty)?);
                let arguments = self.operands(prim, &operands[1..], &expr.ty, &mut first)?;
                after(first + &self.change(&name, prim, &arguments)? + ";\n", name)
            }
        })
    }

    pub fn mutation(&mut self, place: &Place, prim: Prim, operands: &[Expr]) -> Written<String> {
        let (mut first, ty) = (String::new(), self.type_at(place));
        let arguments = self.operands(prim, operands, &ty, &mut first)?;
        let target = self.place(place, &mut first)?;
        Ok(format!("{{\n{first}{};\n}}", self.change(&target, prim, &arguments)?))
    }

    /// Of an operation that changes a sequence of the type `ty`, after the sequence itself.
    fn operands(&mut self, prim: Prim, operands: &[Expr], ty: &Type, first: &mut String) -> Written<Vec<String>> {
        let element = ty.element().ok_or("a map")?;
        let mut arguments = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let value = match (prim, position) {
                (Prim::Push, _) | (Prim::Insert, 1) => self.owned(operand, element)?,
                (Prim::Concat, _) => self.owned(operand, ty)?,
                _ => self.index(operand)?,
            };
            arguments.push(self.held(value, first));
        }
        Ok(arguments)
    }

    /// `==` on what is neither an integer nor a `bool`. Only plain Rust gives that its meaning for every type.
    pub fn same_in_code(&mut self, left: &Expr, right: &Expr) -> Written<String> {
        match self.shape(&left.ty)? {
            Shape::Plain if !self.dialect.is_deductive => {
                Ok(fill("$0 == $1", &[&self.in_place(left)?.0, &self.in_place(right)?.0]))
            }
            Shape::Sequence if !self.dialect.is_deductive => {
                Ok(fill(self.dialect.logic.same_contents, &[&self.slice(left)?, &self.slice(right)?]))
            }
            _ => Err("`==` on a compound value in code".into()),
        }
    }

    fn change(&self, target: &str, prim: Prim, arguments: &[String]) -> Written<String> {
        let form = match prim {
            Prim::Push => "$0.push(#1)",
            Prim::Concat => self.dialect.code.append,
            Prim::DropLast => "$0.pop().unwrap()",
            Prim::Insert => "$0.insert(#1)",
            Prim::Remove => "$0.remove(#1)",
            Prim::Swap => "$0.swap(#1)",
            _ => return Err("this operation in code".into()),
        };
        Ok(fill(form, &[target, &arguments.join(", ")]))
    }
}
