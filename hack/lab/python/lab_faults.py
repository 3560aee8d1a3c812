"""Lets a test make a compute host overlook one server, as a dead or busy host would.

The server's metadata key `lab-fault` says which message the host drops: `build` or `delete`.
"""
from nova.compute import manager

Manager = manager.ComputeManager
build, delete = Manager.build_and_run_instance, Manager.terminate_instance


def build_unless_dropped(self, context, instance, *args, **kwargs):
    if instance.metadata.get("lab-fault") != "build":
        return build(self, context, instance, *args, **kwargs)
    # This is as far as a real host gets before it claims the server. A test can wait for it.
    instance.task_state = None
    instance.save()


def delete_unless_dropped(self, context, instance, *args, **kwargs):
    if instance.metadata.get("lab-fault") != "delete":
        return delete(self, context, instance, *args, **kwargs)


def install():
    Manager.build_and_run_instance = build_unless_dropped
    Manager.terminate_instance = delete_unless_dropped
