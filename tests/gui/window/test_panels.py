from gui.watch.arrangement import Room, arrange


def left_and_top(widget):
    corner = widget.mapTo(widget.window(), widget.rect().topLeft())
    return corner.x(), corner.y()


def test_a_wide_map_gets_the_whole_width_and_the_lake_keeps_its_plots_beside_it(user):
    user.window.resize(1024, 768)
    watch, view = user.watch, user.watch.stage.scene_view
    user.open("cliff")
    assert view.width() > 740 and left_and_top(watch.plots)[1] > left_and_top(watch.stage.explanation)[1]
    user.open("frozen-lake")
    assert left_and_top(watch.plots)[0] > left_and_top(view)[0] + view.width()
    assert watch.stage.explanation.width() > 740
    user.menu("Run", "Watch Value Iteration")
    assert view.width() > 740
    user.press("Esc")
    assert watch.plots.width() > 250 and view.width() < 500


def test_an_agents_internals_keep_their_column_beside_any_scene():
    room = Room(780, 650, 134, 36)
    assert arrange(room, 3.0, False, "plain").stacked
    beside = arrange(room, 3.0, False, "with internals")
    assert not beside.stacked and (1 - beside.share) * room.width >= 329


def test_a_dragged_divider_stays_for_that_shape_of_scene(user, new_user):
    divider = user.watch.panels.divider
    divider.moveSplitter(round(0.45 * divider.width()), 1)
    user.open("cliff")
    user.leave()
    again = new_user().watch
    assert abs(again.stage.width() / again.panels.divider.width() - 0.45) < 0.01
