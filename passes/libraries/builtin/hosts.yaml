# Libraries that call the program back, and use no GPU themselves. Without
# `keeps`, a call may later run any function that it is given.
libraries:
- library: CPython
  c-linkage: true
  entries:
  # These hold on to an address, and do not look behind it.
  - {function: ["PyCapsule_*", "PyMemoryView_From*", "PyBuffer_FillInfo", "PyLong_FromVoidPtr"]}
  - {function: "_typeobject::tp_{alloc,free}", keeps: []}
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
  entries:
  - {function: "g_type_check_{instance,class}_cast", returns-argument: 0, keeps: []}
  - {function: "g_{,try_}malloc{,0}", allocates: host, size-argument: 0, keeps: []}
  - {function: "g_{,try_}malloc{,0}_n", allocates: host, count-argument: 0, size-argument: 1, keeps: []}
  - {function: g_free, frees-argument: 0, frees: host, keeps: []}
  - function: [g_main_loop_run, "g_main_context_{iteration,dispatch}", "gst_bus_{timed_pop*,poll}"]
    runs-callbacks: true
  - {function: gst_element_set_state, handler: set-pipeline-state, threads: starts, value-argument: 1}
  - function: [gst_pad_add_probe, gst_app_sink_set_callbacks, gst_bus_set_sync_handler, "g_signal_connect_{data,object}"]
    callback-runs: on-any-thread
  - function:
    - "gst_{init,deinit,parse,element,bin,bus,message,object,caps,structure,pipeline,event,debug}*"
    - "gst_pad_{remove_probe,link,unlink,get_,set_,is_}*"
    - "gst_{mini_object_ref,mini_object_unref,app_sink_set_}*"
    - "_G{Object,st*}Class::*"
    - "g_{main,object,type,signal,timeout,idle,source,error,clear_error,option}_*"

- library: ROS
  entries:
  - function: "ros::NodeHandle::{subscribe,advertiseService,createTimer,createWallTimer,createSteadyTimer}"
    replaces-body: true
    callback-runs: on-any-thread
  - {function: ros::AsyncSpinner::start, handler: start-callbacks, threads: starts}
  - {function: ros::AsyncSpinner::stop, handler: stop-callbacks}
  - {function: ros::MultiThreadedSpinner::spin, handler: spin-on-threads, threads: starts, runs-callbacks: true}
  - {function: "ros::{spin,spinOnce,waitForShutdown}", runs-callbacks: true}
  - {function: ros::Publisher::publish, replaces-body: true, cpu-reads: 1, keeps: []}
  - function:
    - "ros::{init,ok,shutdown}"
    - "ros::{NodeHandle,Subscriber,ServiceServer,Timer,WallTimer,Rate,Time,WallTime,Duration,param,*Spinner}::*"

# The templates of rclcpp are long, and in the end only register what they are given.
- library: ROS 2
  entries:
  - replaces-body: true
    entries:
    - function: rclcpp::executors::MultiThreadedExecutor::spin
      handler: spin-on-threads
      threads: starts
      runs-callbacks: true
    - function: ["rclcpp::spin*", "rclcpp::{Executor,executors::*}::spin*"]
      runs-callbacks: true
    # Each returns a `shared_ptr` to an object of the library's.
    - null-members: 8
      callback-runs: on-any-thread
      function:
      - "rclcpp::{,Node::}create_*"
      - "rclcpp_lifecycle::LifecycleNode::create_*"
      - "rclcpp_action::create_*"
    - function: ["rclcpp::Publisher::publish", "rclcpp_lifecycle::LifecyclePublisher::publish"]
      cpu-reads: 1
      keeps: []
    - function: "rclcpp::Node::{declare,get,set,has}_parameter*"
      may-change: 1..
      keeps: []
    - function: [rclcpp::Client::async_send_request, "message_filters::*::registerCallback"]
  - function: ["rclcpp{,_lifecycle,_action,_components}::*", "{tf2,tf2_ros,message_filters,image_transport}::*"]
