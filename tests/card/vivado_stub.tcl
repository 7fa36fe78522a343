#!/usr/bin/env tclsh
# Takes Vivado's place for a project's script, and builds nothing. It logs each command to
# calls.log, and fails on a file, port, net, pin or register that the project does not have.
# The variables TIMING_SUMMARY, BUS_SKEW and POWER are the text of those reports.

proc contents {path} {
    set file [open $path]
    try {read $file} finally {close $file}
}

proc find {pattern what} {
    if {![regexp -line $pattern $::verilog]} {
        error "the Verilog has no $what"
    }
}

proc log {args} {
    puts $::log [string map {"\n" " "} [join $args]]
    flush $::log
    return [lindex $args end]
}

proc read_verilog {path} {
    set text [contents $path]
    foreach {_ memory} [regexp -all -inline {\$readmemh\("([^"]+)"} $text] {
        contents $memory
    }
    append ::verilog $text
}

proc read_xdc {path} {
    uplevel #0 [list source $path]
}

proc create_ip {args} {
    find "^[dict get $args -module_name] " "instance of the IP"
    log create_ip {*}$args
}

proc get_ports {port} {
    regexp {^(\w+)(?:\[(\d+)\])?$} $port _ name bit
    set width [expr {$bit eq "" ? "" : "\\\[\[$bit-9\]:0\\\]"}]
    find "^ +(input|output) +(wire|reg) +$width *$name,?$" "port $port"
    log get_ports $port
}

proc get_nets {net} {
    set width [expr {[regsub {\[\*\]$} $net "" net] ? {\[\d+:0\] } : ""}]
    find "dont_touch.*\nwire +$width$net;" "kept net $net"
    return $net
}

proc get_clocks {_ net} {
    return $net
}

proc get_property {_ clock} {
    dict get {sys_clk 8.0 proc_clk 5.0} $clock
}

proc get_cells {args} {
    set pattern [lindex $args end]
    if {[regexp {^(\w+)_reg\[\*\]$} $pattern _ name]} {
        find "dont_touch.*\nreg +\\\[\\d+:0\\\] $name " "kept register $name"
    } elseif {[regexp {REF_NAME == (\w+)} $pattern _ primitive]} {
        find "async_reg.*\n(//.*\n)*$primitive " "synchronising $primitive"
    } elseif {[regexp {NAME=~(\w+)/} $pattern _ instance]} {
        find "^\\w+ $instance\\(" "instance $instance"
    } else {
        error "cannot look for cells by $args"
    }
    return [list $pattern]
}

proc get_pins {args} {
    if {[regexp {^(\w+)/(\w+)$} $args _ instance pin]} {
        find "^\\w+ $instance\\(\n(\[^)\].*\n|\n)*\\s+\\.$pin " "pin $args"
    }
    lindex $args end
}

proc filter {objects _} {
    return $objects
}

proc report_timing_summary {args} {
    return $::env(TIMING_SUMMARY)
}

proc report_bus_skew {args} {
    return $::env(BUS_SKEW)
}

proc report_power {args} {
    return $::env(POWER)
}

# The file stands for a bitstream by its size alone.
proc write_bitstream {_ path} {
    set file [open $path w]
    puts $file [string repeat - 70000]
    close $file
    log write_bitstream $path
}

foreach command {
    create_project set_msg_config set_property reset_property create_clock current_design
    get_files get_ips get_iobanks all_fanout set_false_path set_max_delay set_bus_skew
    set_case_analysis synth_ip synth_design opt_design place_design route_design phys_opt_design
    report_utilization report_io report_control_sets report_clock_utilization report_route_status
    report_drc write_checkpoint write_cfgmem
} {
    interp alias {} $command {} log $command
}
interp alias {} quit {} exit

set log [open calls.log w]
source [dict get $argv -source]
