# Libraries that call the program back, and use no GPU themselves. Without
# `keeps`, a call may later run any function that it is given.
libraries:
- library: CPython
  c-linkage: true
  entries:
  # These hold on to an address, and do not look behind it.
  - {function: ["PyCapsule_*", "PyMemoryView_From*", "PyBuffer_FillInfo", "PyLong_FromVoidPtr"]}
  - {function: ["Py[A-Z_]*", "_Py[A-Z_]*"], cpu-uses: all}

# What builds a module's tables is long, and only registers functions.
- library: pybind11
  replaces-body: true
  entries:
  - {function: "pybind11::{class_,module_,module}::def{,_static,_buffer,_read*,_property*}", returns-argument: 0}
  - function:
    - "pybind11::{class_::class_,enum_::*}"
    - "pybind11::module_::{create_extension_module,def_submodule}"
    - "pybind11::detail::{get_internals,get_local_internals,ensure_*,error_string}"
    - "pybind11::error_already_set::*"
    - pybind11::raise_from

# Buffers are left out: an element may read them on any thread, or on the GPU.
- library: GStreamer
  c-linkage: true
  function:
  - "gst_{init,deinit,parse,element,bin,bus,message,object,caps,structure,pipeline,event,debug}*"
  - "gst_pad_{add_probe,remove_probe,link,unlink,get_,set_,is_}*"
  - "gst_{mini_object_ref,mini_object_unref,app_sink_set_}*"
  - "g_{main,object,type,signal,timeout,idle,source,error,clear_error,option}_*"

- library: ROS
  entries:
  - function: "ros::NodeHandle::{subscribe,advertiseService,createTimer,createWallTimer,createSteadyTimer}"
    replaces-body: true
  - function:
    - "ros::{init,ok,shutdown,spin,spinOnce,waitForShutdown}"
    - "ros::{NodeHandle,Subscriber,ServiceServer,Timer,WallTimer,Rate,Time,WallTime,Duration,param}::*"
