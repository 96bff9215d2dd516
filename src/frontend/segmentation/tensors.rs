//! The weights in the model's file.

use crate::frontend::onnx::floats;
use rten_onnx::onnx::ModelProto;
use std::collections::BTreeMap;

pub struct Tensors(BTreeMap<String, Vec<f32>>);

impl Tensors {
    pub fn of(onnx: &[u8]) -> Option<Self> {
        let all = ModelProto::parse_buf(onnx).ok()?.graph?.initializer.into_iter();
        Some(Self(all.filter_map(|tensor| Some((tensor.name.clone()?, floats(&tensor)?))).collect()))
    }

    pub fn get(&self, name: &str) -> Option<&[f32]> {
        self.0.get(name).map(Vec::as_slice)
    }

    pub fn weights_and_biases(&self, layer: &str) -> Option<[&[f32]; 2]> {
        Some([self.get(&format!("{layer}.weight"))?, self.get(&format!("{layer}.bias"))?])
    }
}
