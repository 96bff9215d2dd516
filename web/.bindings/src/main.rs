//! `bindings MODULE.wasm FOLDER` writes an ES module for the package, and a plain script for the page's worker.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a module and a folder".into());
    };
    let start = || {
        let mut bindgen = Bindgen::new();
        bindgen.input_path(module).out_name("engine").typescript(true).remove_name_section(true);
        bindgen
    };
    start().web(true)?.generate(format!("{folder}/module"))?;
    Ok(start().no_modules(true)?.generate(format!("{folder}/script"))?)
}
