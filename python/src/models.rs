//! The models that are downloaded, loaded once for many calls.

use crate::errors::raised;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "whospoke._native")]
pub struct OverlapModel(pub Arc<whospoke::OverlapModel>);

#[pymethods]
impl OverlapModel {
    /// Without a path, it comes from the cache or is downloaded.
    #[new]
    fn new(py: Python, path: Option<PathBuf>) -> PyResult<Self> {
        let load = || path.as_ref().map_or_else(whospoke::OverlapModel::fetch, whospoke::OverlapModel::load);
        py.detach(load).map(Arc::new).map(Self).map_err(raised)
    }
}

#[pyclass(frozen, module = "whospoke._native")]
pub struct EmbeddingModel(Arc<whospoke::EmbeddingModel>);

#[pymethods]
impl EmbeddingModel {
    /// Without a path, it comes from the cache or is downloaded.
    #[new]
    fn new(py: Python, path: Option<PathBuf>) -> PyResult<Self> {
        let load = || path.as_ref().map_or_else(whospoke::EmbeddingModel::fetch, whospoke::EmbeddingModel::load);
        py.detach(load).map(Arc::new).map(Self).map_err(raised)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }
}

impl EmbeddingModel {
    pub fn shared(model: &Option<Py<Self>>) -> Option<Arc<whospoke::EmbeddingModel>> {
        model.as_ref().map(|model| model.get().0.clone())
    }
}
