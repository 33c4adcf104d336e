//! The values of some integer formulas, one row for each state, to fit facts to.

use crate::ir::Expr;

#[derive(Clone)]
pub struct Column {
    pub formula: Expr,
    pub values: Vec<i128>,
    /// Facts are sought about this one; the others may only appear in them.
    pub is_subject: bool,
}

impl Column {
    pub fn is_constant(&self) -> bool {
        self.values.iter().all(|value| *value == self.values[0])
    }
}

#[derive(Clone)]
pub struct Table {
    /// The subjects come last.
    pub columns: Vec<Column>,
}

impl Table {
    /// Leaves out a column that is no subject and adds nothing: a constant, or a copy of an earlier one.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Table {
        let mut kept: Vec<Column> = Vec::new();
        for column in columns {
            let is_copy = || kept.iter().any(|earlier| !earlier.is_subject && earlier.values == column.values);
            if column.is_subject || !(column.is_constant() || is_copy()) {
                kept.push(column);
            }
        }
        kept.sort_by_key(|column| column.is_subject);
        Table { columns: kept }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// The rows in which `mask` is not zero.
    pub fn only(&self, mask: &[i128]) -> Table {
        let rows = |column: &Column| {
            column.values.iter().zip(mask).filter(|(_, kept)| **kept != 0).map(|(value, _)| *value).collect()
        };
        Table { columns: self.columns.iter().map(|column| Column { values: rows(column), ..column.clone() }).collect() }
    }

    pub fn subjects(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(_, column)| column.is_subject)
    }
}
