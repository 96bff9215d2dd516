//! The weights in a model's file.

use rten_onnx::onnx::{DataType, TensorProto};

/// None unless they are stored as the bytes of floats, as exporters do.
pub fn floats(tensor: &TensorProto) -> Option<Vec<f32>> {
    let bytes = tensor.raw_data.as_ref().filter(|_| tensor.data_type == Some(DataType::FLOAT))?.borrow();
    Some(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
}
